// Loads and saves where steps were dragged to. Positions are stored beside the workflow, so a drag is not an edit.

import { useDidUpdate } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { post, put } from "../../../api/http";
import { apiQuery, queryClient, refresh, setData } from "../../../api/query";
import type { Positions } from "../../../contract";
import { reportFailure, useWorkflowPath, workflowPath } from "../../../shared/session/edits";
import { useSession } from "../../../shared/session/store";

export type NodePositions = Positions["positions"];

const NONE: NodePositions = {};
const positionsQuery = (workflow: string | null) => apiQuery<Positions>(workflow && `${workflow}/positions`);
const cachedPositions = () => queryClient.getQueryData(positionsQuery(workflowPath()).queryKey)?.positions ?? NONE;

/** Returns undefined while loading. If positions cannot be loaded, the automatic layout is used. */
export function usePositions(enabled: boolean): NodePositions | undefined {
  const query = positionsQuery(useWorkflowPath());
  const revision = useSession((state) => state.canvas?.revision);
  const { data, errorUpdateCount } = useQuery({ ...query, enabled, refetchOnWindowFocus: true });
  useDidUpdate(() => void (data && refresh(query)), [revision]);
  return data?.positions ?? (errorUpdateCount > 0 ? NONE : undefined);
}

export function savePositions(moved: NodePositions) {
  setData(positionsQuery(workflowPath()), { positions: { ...cachedPositions(), ...moved } });
  reportFailure(post(`${workflowPath()}/positions`, { positions: moved }));
}

export function resetPositions() {
  setData(positionsQuery(workflowPath()), { positions: {} });
  reportFailure(put(`${workflowPath()}/positions`, { positions: {} }));
}

export function copyPosition(from: string, to: string) {
  const position = cachedPositions()[from];
  if (position) savePositions({ [to]: position });
}
