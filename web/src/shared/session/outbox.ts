// Submissions wait here until the server acknowledges them, so a resend always carries the same id.
import type { SessionView, Submission } from "../../contract";
import type { Action } from "../../types";
import { readStored, useStoredState, writeStored } from "../../ui/storage";

export interface PendingSubmission {
  submission: Submission;
  typed?: SourceText;
}

/** The kept text that an action was made from. It is cleared only once the action is accepted. */
export interface SourceText {
  key: string;
  text: string;
}

export type KeyChoice = Pick<Submission, "store_key_as" | "send_key">;

const keyOf = (sessionId: string) => `${sessionId}:outbox`;
const NONE: PendingSubmission[] = [];

// crypto.randomUUID is missing on plain HTTP away from loopback.
export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export const pendingSubmissions = (sessionId: string) => readStored<PendingSubmission[]>(keyOf(sessionId)) ?? NONE;
export const usePendingSubmissions = (sessionId: string) => useStoredState(keyOf(sessionId), NONE)[0];

export function enqueue(session: SessionView, action: Action, typed?: SourceText, keyChoice?: KeyChoice): Submission {
  const submission = { id: newId(), version: session.version, action, ...keyChoice };
  writeStored(keyOf(session.id), [...pendingSubmissions(session.id), { submission, typed }]);
  return submission;
}

/** With no id, the server could not read the submission: it answers in order, so that is the oldest. */
export function acknowledge(sessionId: string, id: string | null, accepted: boolean) {
  const all = pendingSubmissions(sessionId);
  const settled = all.find(({ submission }) => id === null || submission.id === id);
  const typed = settled?.typed;
  if (accepted && typed && readStored(typed.key) === typed.text) writeStored(typed.key, undefined);
  writeStored(
    keyOf(sessionId),
    all.filter((entry) => entry !== settled),
  );
  return settled;
}
