// Builds a session's state by applying its numbered frames in order.
import type { CanvasFrame, CardFrame, SessionSnapshot, SessionView, StepEvent } from "../../contract";
import type { StoredFrame } from "../../types";

/** The runs of the latest test of this draft. */
interface TestRuns {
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
  /** All cards from this frame number on are loaded. Of earlier cards, only the newest of each kind is. */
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

/** Merges in an earlier page of cards. Cards that are already loaded keep their identity. */
export function withEarlierCards(
  { cards }: SessionState,
  { frames, since }: SessionSnapshot,
): Pick<SessionState, "cards" | "since"> {
  const earlier = frames.filter((frame) => frame.kind === "card");
  const bySeq = new Map([...earlier, ...cards].map((frame) => [frame.seq, frame]));
  return { cards: [...bySeq.values()].sort((a, b) => a.seq - b.seq), since };
}

/** Returns the state after a turn, with no offers. */
export function stateAtTurn(frames: StoredFrame[], turn: number): SessionState {
  const timeline = frames.filter((frame) => frame.turn <= turn).reduce(applyFrame, INITIAL_STATE);
  return { ...timeline, session: timeline.session && { ...timeline.session, offers: [], busy: false } };
}
