// The open workflow's row in the list. Renaming and removing send no frame, so it is asked for.
import { useWindowEvent } from "@mantine/hooks";
import { useEffect } from "react";
import { create } from "zustand";
import { useFetched, usePolling } from "../../api/hooks";
import type { WorkflowSummary } from "../../contract";
import { useSession } from "../../shared/session/store";

const POLL_MS = 5000;

export const useSummary = create<{ summary?: WorkflowSummary }>(() => ({}));

export function useFreshSummary() {
  const id = useSession((state) => state.session?.workflow_id);
  const stamp = useSession((state) => `${state.canvas?.revision} ${state.unavailable}`);
  const fetched = useFetched<WorkflowSummary>(id ? `/workflows/${id}` : null, stamp);
  usePolling(fetched.reload, fetched.missing ? null : POLL_MS);
  useWindowEvent("focus", fetched.reload);
  useEffect(() => {
    useSummary.setState({ summary: fetched.data });
    return () => useSummary.setState({ summary: undefined });
  }, [fetched.data]);
  return fetched;
}

/** The title that a person gave the workflow, which stands in for the one in its draft and cards. */
export const useCustomTitle = () => useSummary(({ summary }) => (summary?.renamed ? summary.title : undefined));
