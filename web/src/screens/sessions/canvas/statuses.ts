import { useEffect, useMemo, useState } from "react";
import type { StepEvent } from "../../../contract";
import { useSession } from "../../../shared/session/store";

const TICK_MS = 280;
/** The animation of a test takes about this many ticks, however long the test is. */
const MAX_TICKS = 14;

export type StepStatus = Pick<StepEvent, "status" | "source">;

/**
 * Returns each step's status after the first `played` events, and marks the next step as running. Across examples and
 * rounds, a failure is kept, and a step that ran once is not shown as skipped.
 */
export function statusesAt(events: StepEvent[], played: number): Map<string, StepStatus> {
  const statuses = new Map<string, StepStatus>();
  for (const event of events.slice(0, played)) {
    const before = statuses.get(event.step)?.status;
    if (before !== "failed" && !(before === "succeeded" && event.status === "skipped")) statuses.set(event.step, event);
  }
  const next = events[played];
  if (next && next.status !== "skipped") statuses.set(next.step, { status: "running", source: "real" });
  return statuses;
}

/** Animates live test events slowly enough to follow. Events from before the page loaded are shown at once. */
export function useStepStatuses(): Map<string, StepStatus> {
  const testRuns = useSession((state) => state.testRuns);
  const busy = useSession((state) => state.session?.busy);
  const history = useSession((state) => state.testRuns !== null && state.testRuns.seq <= state.loadedSeq);
  const [progress, setProgress] = useState({ turn: -1, played: 0 });

  const events = useMemo(() => {
    const all = testRuns?.events ?? [];
    return all.filter((event, index) => event.status !== "running" || (busy && index === all.length - 1));
  }, [testRuns, busy]);
  const turn = testRuns?.turn ?? -1;
  const played = history ? events.length : progress.turn === turn ? progress.played : 0;
  const stride = played < events.length ? Math.ceil(events.length / MAX_TICKS) : 0;

  useEffect(() => {
    if (stride === 0) return;
    const timer = setTimeout(() => setProgress({ turn, played: played + stride }), TICK_MS);
    return () => clearTimeout(timer);
  }, [turn, played, stride]);

  return useMemo(() => statusesAt(events, played), [events, played]);
}
