// Hand edits go over HTTP, whose reply says how this very edit ended; typed text is kept until then.
import { create } from "zustand";
import { messageOf, post } from "../api/http";
import type { FrameList } from "../contract";
import { newId } from "../session/outbox";
import { receive, useOffer, useSession } from "../session/store";
import type { Action } from "../types";

export type Op = Extract<Action, { kind: "edit_draft" }>["ops"][number];

/** `trouble` is why the last edit on the canvas was not made. */
export const useEditing = create<{ saving: boolean; trouble?: string }>(() => ({ saving: false }));

export function useCanEdit() {
  const saving = useEditing((state) => state.saving);
  const past = useSession((state) => state.past);
  return useOffer("edit_draft") !== undefined && !saving && !past;
}

export const workflowPath = () => `/workflows/${useSession.getState().session?.workflow_id}`;
export const useWorkflowPath = () => useSession(({ session }) => session && `/workflows/${session.workflow_id}`);

/** Resolves to the draft's revision afterwards, or throws the reason for refusing. */
export async function submit(action: Action, session = useSession.getState().session): Promise<number> {
  const id = session?.id;
  useEditing.setState({ saving: true, trouble: undefined });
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
    if (error && !made) throw new Error(`${error.title}. ${error.message}`);
    return made?.revision ?? useSession.getState().canvas?.revision ?? 0;
  } finally {
    useEditing.setState({ saving: false });
  }
}

export const edit = (revision: number, ops: Op[]) => submit({ kind: "edit_draft", revision, ops });
export const restore = (revision: number) => submit({ kind: "restore", revision });

/** For work that a gesture starts: its failure is shown on the canvas. */
export const attempt = (work: Promise<unknown>) =>
  work.catch((error) => useEditing.setState({ trouble: messageOf(error) }));
