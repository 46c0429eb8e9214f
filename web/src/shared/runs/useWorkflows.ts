import { useQuery } from "@tanstack/react-query";
import { apiQuery } from "../../api/query";
import type { Run, WorkflowList } from "../../contract";

type Named = Pick<Run, "workflow_id" | "workflow_name">;

/** A run knows its workflow's name and id; this gives the title and the conversation. */
export function useWorkflows() {
  const workflows = useQuery(apiQuery<WorkflowList>("/workflows")).data?.workflows ?? [];
  const find = (run: Named) => workflows.find(({ id }) => id === run.workflow_id);
  return { workflows, find, titleOf: (run: Named) => find(run)?.title || run.workflow_name };
}
