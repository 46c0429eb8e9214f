// Undo and redo are restores, each a new revision. The trail remembers which revisions this tab would go back to.
import { useKept } from "../session/kept";
import { useSession } from "../session/store";
import { attempt, restore, useCanEdit } from "./change";

interface Trail {
  at: number;
  past: number[];
  future: number[];
}

export const NO_TRAIL: Trail = { at: 0, past: [], future: [] };

/** Revisions made since, by anyone, can be undone in turn, and end what could be redone. */
export function caughtUp(trail: Trail, revision: number): Trail {
  if (revision <= trail.at) return trail;
  const since = Array.from({ length: revision - trail.at }, (_, index) => trail.at + index);
  return { at: revision, past: [...trail.past, ...since], future: [] };
}

/** The trail once its last `from` was restored as the revision `made`. */
export function travelled(trail: Trail, from: "past" | "future", made: number): Trail {
  const to = from === "past" ? "future" : "past";
  return { ...trail, at: made, [from]: trail[from].slice(0, -1), [to]: [...trail[to], trail.at] };
}

/** Each is absent while it cannot be done. */
export function useUndo() {
  const revision = useSession((state) => state.canvas?.revision ?? 0);
  const [stored, store] = useKept(`${useSession((state) => state.id)}:trail`, NO_TRAIL);
  const canEdit = useCanEdit();
  const trail = caughtUp(stored, revision);

  function way(from: "past" | "future") {
    const target = trail[from].at(-1);
    if (target === undefined || !canEdit) return undefined;
    return () => attempt(restore(target).then((made) => store(travelled(trail, from, made))));
  }
  return { undo: way("past"), redo: way("future") };
}
