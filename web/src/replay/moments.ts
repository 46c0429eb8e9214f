import { EMPTY, fold, type Timeline } from "../session/fold";
import type { StoredFrame } from "../types";

/** The conversation as a turn left it, with nothing on offer. */
export function timelineAt(frames: StoredFrame[], turn: number): Timeline {
  const timeline = frames.filter((frame) => frame.turn <= turn).reduce(fold, EMPTY);
  return { ...timeline, session: timeline.session && { ...timeline.session, offers: [], busy: false } };
}
