// Where steps were put by hand. They are stored beside the workflow, so a drag is no edit.
import { useWindowEvent } from "@mantine/hooks";
import { useEffect } from "react";
import { create } from "zustand";
import { get, post, put } from "../api/http";
import type { Positions } from "../contract";
import { attempt, useWorkflowPath, workflowPath } from "../editing/change";
import { useSession } from "../session/store";

export type Places = Positions["positions"];

/** `moves` counts changes made here, so that an older reply does not undo one. */
const useStored = create<{ path?: string; places: Places; moves: number }>(() => ({ places: {}, moves: 0 }));

function load(path: string) {
  const { moves } = useStored.getState();
  get<Positions>(`${path}/positions`).then(
    ({ positions }) => useStored.getState().moves === moves && useStored.setState({ path, places: positions }),
    () => useStored.getState().path !== path && useStored.setState({ path, places: {} }),
  );
}

/** Absent until they are known. Another tab's moves show when this one is looked at again. */
export function usePlaces(wanted: boolean): Places | undefined {
  const path = useWorkflowPath();
  const revision = useSession((state) => state.canvas?.revision);
  useEffect(() => {
    if (path && wanted) load(path);
  }, [path, revision, wanted]);
  useWindowEvent("focus", () => path && wanted && load(path));
  return useStored((stored) => (stored.path === path ? stored.places : undefined));
}

export function place(moved: Places) {
  useStored.setState(({ places, moves }) => ({ places: { ...places, ...moved }, moves: moves + 1 }));
  attempt(post(`${workflowPath()}/positions`, { positions: moved }));
}

export function tidy() {
  useStored.setState(({ moves }) => ({ places: {}, moves: moves + 1 }));
  attempt(put(`${workflowPath()}/positions`, { positions: {} }));
}

export function carryPosition(from: string, to: string) {
  const position = useStored.getState().places[from];
  if (position) place({ [to]: position });
}
