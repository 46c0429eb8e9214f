import { useQuery } from "@tanstack/react-query";
import { apiQuery, refresh } from "../../api/query";
import type { Inbox, Run, WorkflowList } from "../../contract";

export const inboxQuery = { ...apiQuery<Inbox>("/inbox"), gcTime: Infinity };

export const refreshInbox = () => refresh(inboxQuery);

/** Polls the inbox. The top bar calls this on every screen, so other readers need not poll. */
export const useInboxCount = () =>
  useQuery({ ...inboxQuery, refetchInterval: 3000, select: ({ items }) => items.length }).data ?? 0;

type Named = Pick<Run, "workflow_id" | "workflow_name">;

/** Looks up workflow titles for runs, which carry only the workflow's name and id. */
export function useWorkflows() {
  const workflows = useQuery(apiQuery<WorkflowList>("/workflows")).data?.workflows ?? [];
  const find = (run: Named) => workflows.find(({ id }) => id === run.workflow_id);
  return { workflows, find, titleOf: (run: Named) => find(run)?.title || run.workflow_name };
}
