// Tracks the revisions that this tab made, by hand or by chat. A tab can undo only its own.
import { readStored, writeStored } from "../../ui/storage";

export interface UndoStack {
  past: number[];
  /** The revisions made by undoing. A redo reverses the last one. */
  future: number[];
}

export const EMPTY_STACK: UndoStack = { past: [], future: [] };

export const undoKey = (sessionId: string) => `${sessionId}:made`;
export const saveUndoStack = (sessionId: string, stack: UndoStack) => writeStored(undoKey(sessionId), stack);

export function pushRevision(sessionId: string, revision: number) {
  const { past } = readStored<UndoStack>(undoKey(sessionId)) ?? EMPTY_STACK;
  if (!past.includes(revision)) saveUndoStack(sessionId, { past: [...past, revision], future: [] });
}
