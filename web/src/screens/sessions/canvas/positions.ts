// Where steps were put by hand. They are stored beside the workflow, so a drag is no edit.
import { useWindowEvent } from "@mantine/hooks";
import { useEffect } from "react";
import { create } from "zustand";
import { get, post, put } from "../../../api/http";
import type { Positions } from "../../../contract";
import { reportFailure, useWorkflowPath, workflowPath } from "../../../shared/session/edits";
import { useSession } from "../../../shared/session/store";

export type NodePositions = Positions["positions"];

/** `moves` counts changes made here, so that an older reply does not undo one. */
const useStored = create<{ path?: string; positions: NodePositions; moves: number }>(() => ({
  positions: {},
  moves: 0,
}));

function load(path: string) {
  const { moves } = useStored.getState();
  get<Positions>(`${path}/positions`).then(
    ({ positions }) => useStored.getState().moves === moves && useStored.setState({ path, positions: positions }),
    () => useStored.getState().path !== path && useStored.setState({ path, positions: {} }),
  );
}

/** Absent until they are known. Another tab's moves show when this one is looked at again. */
export function usePositions(wanted: boolean): NodePositions | undefined {
  const path = useWorkflowPath();
  const revision = useSession((state) => state.canvas?.revision);
  useEffect(() => {
    if (path && wanted) load(path);
  }, [path, revision, wanted]);
  useWindowEvent("focus", () => path && wanted && load(path));
  return useStored((stored) => (stored.path === path ? stored.positions : undefined));
}

export function savePositions(moved: NodePositions) {
  useStored.setState(({ positions, moves }) => ({ positions: { ...positions, ...moved }, moves: moves + 1 }));
  reportFailure(post(`${workflowPath()}/positions`, { positions: moved }));
}

export function resetPositions() {
  useStored.setState(({ moves }) => ({ positions: {}, moves: moves + 1 }));
  reportFailure(put(`${workflowPath()}/positions`, { positions: {} }));
}

export function copyPosition(from: string, to: string) {
  const position = useStored.getState().positions[from];
  if (position) savePositions({ [to]: position });
}
