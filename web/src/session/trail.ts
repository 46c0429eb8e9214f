// The revisions that this tab made, by hand or in the chat. Only those are its to undo.
import { keep, kept } from "./kept";

export interface Trail {
  past: number[];
  /** The revisions that undid something, each of which a redo takes back. */
  future: number[];
}

export const NO_TRAIL: Trail = { past: [], future: [] };

export const trailKey = (sessionId: string) => `${sessionId}:made`;
export const keepTrail = (sessionId: string, trail: Trail) => keep(trailKey(sessionId), trail);

export function noteMade(sessionId: string, revision: number) {
  const { past } = kept<Trail>(trailKey(sessionId)) ?? NO_TRAIL;
  if (!past.includes(revision)) keepTrail(sessionId, { past: [...past, revision], future: [] });
}
