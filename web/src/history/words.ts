import type { Run, StepRecord } from "../contract";
import { duration, humanise, moment } from "../ui/words";

export const isLive = ({ status }: Pick<Run, "status">) =>
  ["running", "waiting", "paused", "needs_reconciliation"].includes(status);

/** What tells an agent's turns and calls apart in the store, and means nothing to a reader. */
const CALL_DIGEST = /-[0-9a-f]{10}(?=[-/]|$)/g;

/** A step, with the item or round that it was at. */
export const placeOf = ({ step, path }: Pick<StepRecord, "step" | "path">, title?: string) =>
  (title || step.replace(CALL_DIGEST, "").split("/").map(humanise).join(" › ")) +
  path.map((index) => ` #${index + 1}`).join("");

function sortOf({ is_test, version, simulates_writes }: Run): string {
  if (is_test) return "Test";
  if (version !== null) return `Version ${version}`;
  return simulates_writes ? "Draft, writes simulated" : "Not a published version";
}

export function aboutRun(run: Run): string {
  const took = run.finished_at && duration(Date.parse(run.finished_at) - Date.parse(run.started_at));
  const by = ["", "local", "outside"].includes(run.started_by) ? null : `by ${run.started_by}`;
  return [sortOf(run), moment(run.started_at), took, by].filter(Boolean).join(" · ");
}
