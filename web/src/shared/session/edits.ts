// Hand edits go over HTTP, whose reply says how this very edit ended; typed text is kept until then.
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

/** `trouble` is why the last edit on the canvas was not made. */
export const useEditStatus = create<{ saving: boolean; error?: string }>(() => ({ saving: false }));

export function useCanEdit() {
  const saving = useEditStatus((state) => state.saving);
  const past = useSession((state) => state.past);
  return useOffer("edit_draft") !== undefined && !saving && !past;
}

export const workflowPath = () => `/workflows/${useSession.getState().session?.workflow_id}`;
export const useWorkflowPath = () => useSession(({ session }) => session && `/workflows/${session.workflow_id}`);

/** The server looked at the change and did not make it. */
export class EditRefusedError extends Error {}

/** Resolves to the revision that it made, if it changed anything. */
export async function submitEdit(action: Action, session = useSession.getState().session) {
  const id = session?.id;
  useEditStatus.setState({ saving: true, error: undefined });
  try {
    const submission = { id: newId(), version: session?.version, action };
    const { frames } = await post<FrameList>(`/sessions/${id}/actions?wait=1`, submission);
    // The socket brings them too, but the caller must find them folded already.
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

/** `revision` is the one that the ops were made from. They win any conflict with the revision `overwrite`. */
export const editDraft = (revision: number, ops: Op[], overwrite?: number) =>
  submitEdit({ kind: "edit_draft", revision, ops, overwrite });

export const restoreRevision = (revision: number) =>
  submitEdit({ kind: "restore", revision, base: useSession.getState().canvas?.revision });

/** For work that a gesture starts: its failure is shown on the canvas. */
export const reportFailure = (work: Promise<unknown>) =>
  work.catch((error) => useEditStatus.setState({ error: messageOf(error) }));

/** Saves what was typed. After a conflict has been shown, saving again overwrites what was in the way. */
export function useSaving() {
  const task = useAction();
  const [refusedAt, setRefusedAt] = useState<number>();
  const save = (revision: number, ops: () => Promise<Op[]>, then: () => void) =>
    task.run(async () => {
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
    task.reset();
  };
  return { save, reset, error: task.error, inConflict: refusedAt !== undefined };
}
