// The page knows a conversation only as a fold of its numbered frames; the server decides everything else.
import type { CanvasFrame, CardFrame, SessionSnapshot, SessionView, StepEvent } from "../../contract";
import type { StoredFrame } from "../../types";

/** The runs of the latest test of this draft. */
export interface TestRuns {
  turn: number;
  /** The number of its last frame. */
  seq: number;
  runIds: string[];
  events: StepEvent[];
}

export interface SessionState {
  seq: number;
  session: SessionView | null;
  cards: CardFrame[];
  /** Every card from this number on is here; of those before it, only the newest of each kind. */
  since: number;
  canvas: CanvasFrame | null;
  testRuns: TestRuns | null;
}

export const INITIAL_STATE: SessionState = { seq: 0, session: null, cards: [], since: 0, canvas: null, testRuns: null };

export function applyFrame(state: SessionState, frame: StoredFrame): SessionState {
  if (frame.seq <= state.seq) return state;
  const next = { ...state, seq: frame.seq };
  const ongoing = state.testRuns?.turn === frame.turn ? state.testRuns : null;
  switch (frame.kind) {
    case "card":
      return { ...next, cards: [...state.cards, frame] };
    case "state":
      return { ...next, session: frame.session };
    case "canvas":
      return { ...next, canvas: frame, testRuns: frame.hash === state.canvas?.hash ? state.testRuns : ongoing };
    case "run": {
      const runIds = [...new Set([...(ongoing?.runIds ?? []), frame.run_id])];
      return {
        ...next,
        testRuns: { turn: frame.turn, seq: frame.seq, runIds, events: [...(ongoing?.events ?? []), ...frame.events] },
      };
    }
  }
}

/** With the cards of the moment just before its own. Those that it has already stay the same objects. */
export function withEarlierCards(
  { cards }: SessionState,
  { frames, since }: SessionSnapshot,
): Pick<SessionState, "cards" | "since"> {
  const earlier = frames.filter((frame) => frame.kind === "card");
  const bySeq = new Map([...earlier, ...cards].map((frame) => [frame.seq, frame]));
  return { cards: [...bySeq.values()].sort((a, b) => a.seq - b.seq), since };
}

/** The conversation as a turn left it, with nothing on offer. */
export function timelineAt(frames: StoredFrame[], turn: number): SessionState {
  const timeline = frames.filter((frame) => frame.turn <= turn).reduce(applyFrame, INITIAL_STATE);
  return { ...timeline, session: timeline.session && { ...timeline.session, offers: [], busy: false } };
}
