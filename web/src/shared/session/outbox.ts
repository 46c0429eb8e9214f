// Submissions wait here until the server acknowledges them, so a resend always carries the same id.
import type { SessionView, Submission } from "../../contract";
import type { Action } from "../../types";
import { readStored, useStoredState, writeStored } from "../../ui/storage";

export interface PendingSubmission {
  submission: Submission;
  typed?: SourceText;
}

/** The stored text that an action came from. It is cleared only when the action is accepted. */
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

/** Removes an answered submission. A null id means that the server could not parse the oldest one. */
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
