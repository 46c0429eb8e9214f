import { ACTIVE_STATUSES, type Run, type StepRecord, SYSTEM_ACTORS, TRIGGER_LABELS } from "../../contract";
import { formatDuration, formatTime, humanise } from "../../ui/format";

export const isActive = ({ status }: Pick<Run, "status">) => ACTIVE_STATUSES.includes(status);

/** Matches the hash in the stored id of an agent's turn or call, which means nothing to a reader. */
const CALL_DIGEST = /-[0-9a-f]{10}(?=[-/]|$)/g;

/** Returns a step's label, with the number of its item or round. */
export const stepLabel = ({ step, path }: Pick<StepRecord, "step" | "path">, title?: string) =>
  (title || step.replace(CALL_DIGEST, "").split("/").map(humanise).join(" › ")) +
  path.map((index) => ` #${index + 1}`).join("");

function runKind({ is_test, version, simulates_writes }: Run): string {
  if (is_test) return "Test";
  if (version !== null) return `Version ${version}`;
  return simulates_writes ? "Draft, writes simulated" : "Not a published version";
}

function startedBy({ trigger, started_by }: Run) {
  const user = !started_by || SYSTEM_ACTORS.includes(started_by) ? null : started_by;
  const what = trigger && !(user && trigger === "person") ? TRIGGER_LABELS[trigger] + (user ? ` (${user})` : "") : user;
  return what && `started by ${what}`;
}

export function describeRun(run: Run): string {
  const took = run.finished_at && formatDuration(Date.parse(run.finished_at) - Date.parse(run.started_at));
  return [runKind(run), formatTime(run.started_at), took, startedBy(run)].filter(Boolean).join(" · ");
}
