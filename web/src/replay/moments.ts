import { EMPTY, fold, type Timeline } from "../session/fold";
import type { StoredFrame } from "../types";

export interface Moment {
  turn: number;
  timeline: Timeline;
}

/** The conversation as each turn left it, with nothing on offer. */
export function momentsOf(frames: StoredFrame[]): Moment[] {
  const moments: Moment[] = [];
  let timeline = EMPTY;
  frames.forEach((frame, index) => {
    timeline = fold(timeline, frame);
    if (frames[index + 1]?.turn === frame.turn) return;
    const session = timeline.session && { ...timeline.session, offers: [], busy: false };
    moments.push({ turn: frame.turn, timeline: { ...timeline, session } });
  });
  return moments;
}
