import { Badge } from "@mantine/core";
import type { Verdict } from "../types";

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
