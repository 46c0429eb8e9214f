// The revisions that this tab made, by hand or in the chat. Only those are its to undo.
import { readStored, writeStored } from "../../ui/storage";

export interface UndoStack {
  past: number[];
  /** The revisions that undid something, each of which a redo takes back. */
  future: number[];
}

export const EMPTY_STACK: UndoStack = { past: [], future: [] };

export const undoKey = (sessionId: string) => `${sessionId}:made`;
export const saveUndoStack = (sessionId: string, stack: UndoStack) => writeStored(undoKey(sessionId), stack);

export function pushRevision(sessionId: string, revision: number) {
  const { past } = readStored<UndoStack>(undoKey(sessionId)) ?? EMPTY_STACK;
  if (!past.includes(revision)) saveUndoStack(sessionId, { past: [...past, revision], future: [] });
}
