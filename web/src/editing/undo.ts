// Undo takes back one of this tab's own revisions: it restores the one before, as a change made from that revision.
import { useKept } from "../session/kept";
import { useSession } from "../session/store";
import { keepTrail, NO_TRAIL, type Trail, trailKey } from "../session/trail";
import { attempt, Refused, submit, useCanEdit } from "./change";

/** Each is absent while it cannot be done. */
export function useUndo() {
  const id = useSession((state) => state.id);
  const [trail] = useKept(trailKey(id), NO_TRAIL);
  const canEdit = useCanEdit();

  function way(from: keyof Trail, to: keyof Trail) {
    const base = trail[from].at(-1);
    if (base === undefined || !canEdit) return undefined;
    const move = (made?: number) =>
      keepTrail(id, { ...trail, [from]: trail[from].slice(0, -1), [to]: made ? [...trail[to], made] : trail[to] });
    const passOver = (error: unknown) => {
      if (error instanceof Refused) move(); // or it would bar the way to those before it
      throw error;
    };
    return () => attempt(submit({ kind: "restore", revision: base - 1, base }).then(move, passOver));
  }
  return { undo: way("past", "future"), redo: way("future", "past") };
}
