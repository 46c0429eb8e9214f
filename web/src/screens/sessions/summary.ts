import { useDidUpdate } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { createContext, useContext } from "react";
import { isNotFound } from "../../api/http";
import { apiQuery, refresh } from "../../api/query";
import type { WorkflowSummary } from "../../contract";
import { useSession } from "../../shared/session/store";

const POLL_MS = 5000;

/** Polls the open workflow's summary, because renaming or removing a workflow sends no frame. */
export function useSummary() {
  const id = useSession((state) => state.session?.workflow_id);
  const revision = useSession((state) => state.canvas?.revision);
  const unavailable = useSession((state) => state.unavailable);
  const query = apiQuery<WorkflowSummary>(id ? `/workflows/${id}` : null);
  useDidUpdate(() => void refresh(query), [revision, unavailable]);
  return useQuery({
    ...query,
    structuralSharing: true,
    refetchOnWindowFocus: ({ state }) => !isNotFound(state.error),
    refetchInterval: ({ state }) => !isNotFound(state.error) && POLL_MS,
  });
}

/** The title that a user gave the workflow. It replaces the title in the draft and in cards. */
export const CustomTitleContext = createContext<string | undefined>(undefined);
export const useCustomTitle = () => useContext(CustomTitleContext);
