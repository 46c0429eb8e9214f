// Settings that were typed and not saved yet. They outlive a reload, a refusal and edits made elsewhere.
import { useEffect, useMemo, useState } from "react";
import { create } from "zustand";
import { post } from "../../../api/http";
import type { Checked, Fault } from "../../../contract";
import { type Op, workflowPath } from "../../../shared/session/edits";
import { useSession } from "../../../shared/session/store";
import { isEqual } from "../../../shared/values/json";
import type { JsonObject } from "../../../types";
import { readStored, useStoredState, writeStored } from "../../../ui/storage";

const TYPING_PAUSE_MS = 250;

/** By setting: what was typed, and the setting and the revision when the typing began. */
type UnsavedFields = Record<string, { value: unknown; was: unknown; revision: number }>;
type ByStep = Record<string, UnsavedFields>;

const NOTHING: ByStep = {};
const useKey = () => `${useSession((state) => state.id)}:typed`;

export const useUnsavedSteps = () => useStoredState(useKey(), NOTHING)[0];

export function discardUnsaved(id: string) {
  const key = `${useSession.getState().id}:typed`;
  const { [id]: _, ...others } = readStored<ByStep>(key) ?? NOTHING;
  writeStored(key, others);
}

export function useUnsavedFields(id: string, saved: JsonObject, revision: number) {
  const key = useKey();
  const all = useUnsavedSteps();
  const unsaved = Object.entries(Object.hasOwn(all, id) ? (all[id] as UnsavedFields) : {}).filter(
    ([name, { value }]) => !isEqual(value, saved[name]),
  );
  const fields: JsonObject = Object.fromEntries(unsaved.map(([name, { value }]) => [name, value]));

  function update(change: (typed: UnsavedFields) => UnsavedFields) {
    const { [id]: before, ...others } = readStored<ByStep>(key) ?? NOTHING;
    const typed = change({ ...before });
    writeStored(key, Object.keys(typed).length > 0 ? { ...others, [id]: typed } : others);
  }

  // What was typed has been saved by someone else, or brought back by an undo.
  const isSpent = Object.hasOwn(all, id) && unsaved.length === 0;
  useEffect(() => {
    if (isSpent) update(() => ({}));
  });

  return {
    fields,
    /** The revision that the settings were typed from: the present one, unless they have changed since. */
    base: Math.min(
      revision,
      ...unsaved.flatMap(([name, typed]) => (isEqual(typed.was, saved[name]) ? [] : typed.revision)),
    ),
    set: (name: string, value: unknown) =>
      update(({ [name]: before, ...others }) =>
        isEqual(value, saved[name]) ? others : { ...others, [name]: { was: saved[name], revision, ...before, value } },
      ),
    discard: () => update(() => ({})),
    /** What was typed while these were being saved stays. */
    settle: (sent: JsonObject) =>
      update((typed) =>
        Object.fromEntries(
          Object.entries(typed)
            .filter(([name, { value }]) => !isEqual(value, sent[name]))
            .map(([name, entry]) => [name, name in sent ? { ...entry, was: sent[name] } : entry]),
        ),
      ),
  };
}

/** The problems of the draft with the open step's unsaved settings, for the canvas to show. */
export const useLiveProblems = create<{ problems?: Fault[] }>(() => ({}));

/** The validator's word on the draft with these ops, made from `base`, a moment after they stop changing. */
export function useValidation(revision: number, base: number, ops: Op[]): Checked | undefined {
  const [reply, setReply] = useState<{ revision: number; edited: boolean; checked: Checked }>();
  const asked = JSON.stringify(ops);

  useEffect(() => {
    let wanted = true;
    const edited = asked !== "[]";
    const ask = () =>
      post<Checked>(`${workflowPath()}/check`, { revision: base, ops: JSON.parse(asked) }).then(
        (checked) => wanted && setReply({ revision, edited, checked }),
        () => wanted && setReply(undefined), // saving says why
      );
    const timer = setTimeout(ask, edited ? TYPING_PAUSE_MS : 0);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [revision, base, asked]);

  const edited = ops.length > 0;
  return useMemo(
    () => (reply?.revision === revision && reply.edited === edited ? reply.checked : undefined),
    [reply, revision, edited],
  );
}
