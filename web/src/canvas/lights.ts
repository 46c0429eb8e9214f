import { useEffect, useMemo, useState } from "react";
import type { StepEvent } from "../contract";
import { useSession } from "../session/store";

const BEAT_MS = 280;
/** However long a test is, its lights take about this many beats. */
const MOST_BEATS = 14;

export type Light = Pick<StepEvent, "status" | "source">;

/**
 * Each step's light once `played` events have been shown; the next step is lit as running.
 * Over several examples or rounds, a failure stays, and a step that ran once does not count as skipped.
 */
export function lightsAt(events: StepEvent[], played: number): Map<string, Light> {
  const lights = new Map<string, Light>();
  for (const event of events.slice(0, played)) {
    const before = lights.get(event.step)?.status;
    if (before !== "failed" && !(before === "succeeded" && event.status === "skipped")) lights.set(event.step, event);
  }
  const next = events[played];
  if (next && next.status !== "skipped") lights.set(next.step, { status: "running", source: "real" });
  return lights;
}

/** Plays live events slowly enough to follow. Those from before the page loaded show at once. */
export function useLights(): Map<string, Light> {
  const trial = useSession((state) => state.trial);
  const busy = useSession((state) => state.session?.busy);
  const history = useSession((state) => state.trial !== null && state.trial.seq <= state.loadedSeq);
  const [progress, setProgress] = useState({ turn: -1, played: 0 });

  const events = useMemo(() => {
    const all = trial?.events ?? [];
    return all.filter((event, index) => event.status !== "running" || (busy && index === all.length - 1));
  }, [trial, busy]);
  const turn = trial?.turn ?? -1;
  const played = history ? events.length : progress.turn === turn ? progress.played : 0;
  const stride = played < events.length ? Math.ceil(events.length / MOST_BEATS) : 0;

  useEffect(() => {
    if (stride === 0) return;
    const timer = setTimeout(() => setProgress({ turn, played: played + stride }), BEAT_MS);
    return () => clearTimeout(timer);
  }, [turn, played, stride]);

  return useMemo(() => lightsAt(events, played), [events, played]);
}
