// Sends hand edits over HTTP, because the reply says how that particular edit ended.
import { useState } from "react";
import { create } from "zustand";
import { messageOf, post } from "../../api/http";
import { useAction } from "../../api/query";
import type { FrameList } from "../../contract";
import type { Action } from "../../types";
import { newId } from "./outbox";
import { receive, useOffer, useSession } from "./store";
import { pushRevision } from "./undoStack";

export type Op = Extract<Action, { kind: "edit_draft" }>["ops"][number];

/** `error` says why the last edit on the canvas failed. */
export const useEditStatus = create<{ saving: boolean; error?: string }>(() => ({ saving: false }));

export function useCanEdit() {
  const saving = useEditStatus((state) => state.saving);
  const past = useSession((state) => state.past);
  return useOffer("edit_draft") !== undefined && !saving && !past;
}

export const workflowPath = () => `/workflows/${useSession.getState().session?.workflow_id}`;
export const useWorkflowPath = () => useSession(({ session }) => session && `/workflows/${session.workflow_id}`);

/** The server received the edit and rejected it. */
export class EditRefusedError extends Error {}

/** Resolves to the new revision, or to undefined if nothing changed. */
export async function submitEdit(action: Action, session = useSession.getState().session) {
  const id = session?.id;
  useEditStatus.setState({ saving: true, error: undefined });
  try {
    const submission = { id: newId(), version: session?.version, action };
    const { frames } = await post<FrameList>(`/sessions/${id}/actions?wait=1`, submission);
    // The socket also delivers these frames, but the caller needs them applied before this returns.
    for (const frame of frames) {
      const open = useSession.getState();
      if (open.id === id && frame.seq === open.seq + 1) receive(frame);
    }
    const cards = frames.flatMap((frame) => (frame.kind === "card" ? [frame.card] : []));
    const made = cards.find((card) => card.kind === "change_set");
    const error = cards.find((card) => card.kind === "error");
    if (error && !made) throw new EditRefusedError(`${error.title}. ${error.message}`);
    if (id && made?.revision) pushRevision(id, made.revision);
    return made?.revision ?? undefined;
  } finally {
    useEditStatus.setState({ saving: false });
  }
}

/** `revision` is the one that the ops were based on. The ops win any conflict with revision `overwrite`. */
export const editDraft = (revision: number, ops: Op[], overwrite?: number) =>
  submitEdit({ kind: "edit_draft", revision, ops, overwrite });

export const restoreRevision = (revision: number) =>
  submitEdit({ kind: "restore", revision, base: useSession.getState().canvas?.revision });

/** Shows an error on the canvas if the edit fails. */
export const reportFailure = (work: Promise<unknown>) =>
  work.catch((error) => useEditStatus.setState({ error: messageOf(error) }));

/** Saves a form's edits. After a conflict has been shown, a second save overwrites the conflicting change. */
export function useSaving() {
  const mutation = useAction();
  const [refusedAt, setRefusedAt] = useState<number>();
  const save = (revision: number, ops: () => Promise<Op[]>, then: () => void) =>
    mutation.run(async () => {
      try {
        await editDraft(revision, await ops(), refusedAt);
      } catch (error) {
        const present = useSession.getState().canvas?.revision;
        if (error instanceof EditRefusedError && present !== revision) setRefusedAt(present);
        throw error;
      }
      setRefusedAt(undefined);
      then();
    });
  const reset = () => {
    setRefusedAt(undefined);
    mutation.reset();
  };
  return { save, reset, error: mutation.error, inConflict: refusedAt !== undefined };
}
