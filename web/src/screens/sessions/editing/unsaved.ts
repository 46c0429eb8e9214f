// Stores unsaved step settings, so that they survive a reload, a refused save and edits made elsewhere.

import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { create } from "zustand";
import { post } from "../../../api/http";
import type { EditCheck, Fault } from "../../../contract";
import { type Op, workflowPath } from "../../../shared/session/edits";
import { useSession } from "../../../shared/session/store";
import { isEqual } from "../../../shared/values/json";
import type { JsonObject } from "../../../types";
import { readStored, useStoredState, writeStored } from "../../../ui/storage";

const TYPING_PAUSE_MS = 250;

/** For each setting: the typed value, and the saved value and revision from when typing began. */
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

  // Clear the entry once the saved settings match it, as after an undo or someone else's save.
  const isSpent = Object.hasOwn(all, id) && unsaved.length === 0;
  useEffect(() => {
    if (isSpent) update(() => ({}));
  });

  return {
    fields,
    /** The revision to base a save on. It is the current one, unless an edited setting has since changed elsewhere. */
    base: Math.min(
      revision,
      ...unsaved.flatMap(([name, typed]) => (isEqual(typed.was, saved[name]) ? [] : typed.revision)),
    ),
    set: (name: string, value: unknown) =>
      update(({ [name]: before, ...others }) =>
        isEqual(value, saved[name]) ? others : { ...others, [name]: { was: saved[name], revision, ...before, value } },
      ),
    discard: () => update(() => ({})),
    /** Clears the fields that were saved, and keeps anything typed during the save. */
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

/** Validates the draft with these ops applied to revision `base`, once typing pauses. */
export function useValidation(revision: number, base: number, ops: Op[]): EditCheck | undefined {
  const edited = ops.length > 0;
  const scope = `${workflowPath()} ${revision} ${edited}`;
  const input = JSON.stringify([base, ops]);
  const [debounced] = useDebouncedValue(input, TYPING_PAUSE_MS);
  return useQuery({
    queryKey: ["check", scope, input],
    queryFn: () => post<EditCheck>(`${workflowPath()}/check`, { revision: base, ops }),
    enabled: !edited || debounced === input,
    placeholderData: (previous, query) => (query?.queryKey[1] === scope ? previous : undefined),
  }).data;
}
