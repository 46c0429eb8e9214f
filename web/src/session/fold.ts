// The page knows a conversation only as a fold of its numbered frames; the server decides everything else.
import type { CanvasFrame, CardFrame, Moment, SessionView, StepEvent } from "../contract";
import type { StoredFrame } from "../types";

/** The runs of the latest test of this draft. */
export interface Trial {
  turn: number;
  /** The number of its last frame. */
  seq: number;
  runIds: string[];
  events: StepEvent[];
}

export interface Timeline {
  seq: number;
  session: SessionView | null;
  cards: CardFrame[];
  /** Every card from this number on is here; of those before it, only the newest of each kind. */
  since: number;
  canvas: CanvasFrame | null;
  trial: Trial | null;
}

export const EMPTY: Timeline = { seq: 0, session: null, cards: [], since: 0, canvas: null, trial: null };

export function fold(timeline: Timeline, frame: StoredFrame): Timeline {
  if (frame.seq <= timeline.seq) return timeline;
  const next = { ...timeline, seq: frame.seq };
  const ongoing = timeline.trial?.turn === frame.turn ? timeline.trial : null;
  switch (frame.kind) {
    case "card":
      return { ...next, cards: [...timeline.cards, frame] };
    case "state":
      return { ...next, session: frame.session };
    case "canvas":
      return { ...next, canvas: frame, trial: frame.hash === timeline.canvas?.hash ? timeline.trial : ongoing };
    case "run": {
      const runIds = [...new Set([...(ongoing?.runIds ?? []), frame.run_id])];
      return {
        ...next,
        trial: { turn: frame.turn, seq: frame.seq, runIds, events: [...(ongoing?.events ?? []), ...frame.events] },
      };
    }
  }
}

/** With the cards of the moment just before its own. Those that it has already stay the same objects. */
export function withEarlier({ cards }: Timeline, { frames, since }: Moment): Pick<Timeline, "cards" | "since"> {
  const earlier = frames.filter((frame) => frame.kind === "card");
  const bySeq = new Map([...earlier, ...cards].map((frame) => [frame.seq, frame]));
  return { cards: [...bySeq.values()].sort((a, b) => a.seq - b.seq), since };
}
