import { Badge } from "@mantine/core";
import type { Run, StepEvent } from "../contract";

type Status = Run["status"] | StepEvent["status"];

const STATUSES: Record<Status, [label: string, color: string]> = {
  running: ["Running", "blue"],
  waiting: ["Waiting", "blue"],
  paused: ["Paused", "gray"],
  held: ["Outcome unknown", "yellow"],
  succeeded: ["Succeeded", "teal"],
  partial_succeeded: ["Partly succeeded", "yellow"],
  failed: ["Failed", "red"],
  cancelled: ["Cancelled", "gray"],
  skipped: ["Skipped", "gray"],
  needs_reconciliation: ["Needs your decision", "yellow"],
};

export function StatusBadge({ status }: { status: Status }) {
  const [label, color] = STATUSES[status];
  return <Badge color={color}>{label}</Badge>;
}
