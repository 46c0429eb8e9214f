import { Badge } from "@mantine/core";
import type { Run, StepEvent } from "../../contract";
import type { Verdict } from "../../types";
import { BulletList } from "../../ui/Section";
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

/** Lists what a run or a step guessed or skipped when it read a file. */
export function ReadNotes({ notes = [] }: { notes?: (string | { text: string })[] }) {
  const texts = notes.map((note) => (typeof note === "string" ? note : note.text));
  return <BulletList title="How it was read" color="var(--warn)" items={[...new Set(texts)]} />;
}
