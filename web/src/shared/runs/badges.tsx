import { Badge } from "@mantine/core";
import type { Run, StepEvent } from "../../contract";
import type { Verdict } from "../../types";
import { useOutdated } from "../session/cards";

export function OutdatedBadge({ hash }: { hash: string }) {
  return useOutdated(hash) ? <Badge color="yellow">For an earlier draft</Badge> : null;
}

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

const VERDICTS: Record<Verdict, { label: string; color: string }> = {
  passed: { label: "Passed", color: "teal" },
  ran: { label: "Ran, nothing to compare", color: "blue" },
  failed: { label: "Failed", color: "red" },
  unknown: { label: "Not proven", color: "yellow" },
};

export function VerdictBadge({ verdict }: { verdict: Verdict | null }) {
  const { label, color } = verdict ? VERDICTS[verdict] : { label: "Not tested", color: "gray" };
  return <Badge color={color}>{label}</Badge>;
}
