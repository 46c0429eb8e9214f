// Submissions wait here until the server acknowledges them, so a resend always carries the same id.
import type { SessionView, Submission } from "../contract";
import type { Action } from "../types";
import { keep, kept, useKept } from "./kept";

export interface Waiting {
  submission: Submission;
  typed?: Typed;
}

/** The kept text that an action was made from. It is cleared only once the action is accepted. */
export interface Typed {
  key: string;
  text: string;
}

export type AboutKey = Pick<Submission, "store_key_as" | "send_key">;

const keyOf = (sessionId: string) => `${sessionId}:outbox`;
const NONE: Waiting[] = [];

// crypto.randomUUID is missing on plain HTTP away from loopback.
export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export const waiting = (sessionId: string) => kept<Waiting[]>(keyOf(sessionId)) ?? NONE;
export const useWaiting = (sessionId: string) => useKept(keyOf(sessionId), NONE)[0];

export function enqueue(session: SessionView, action: Action, typed?: Typed, aboutKey?: AboutKey): Submission {
  const submission = { id: newId(), version: session.version, action, ...aboutKey };
  keep(keyOf(session.id), [...waiting(session.id), { submission, typed }]);
  return submission;
}

/** With no id, the server could not read the submission: it answers in order, so that is the oldest. */
export function settle(sessionId: string, id: string | null, accepted: boolean) {
  const all = waiting(sessionId);
  const settled = all.find(({ submission }) => id === null || submission.id === id);
  const typed = settled?.typed;
  if (accepted && typed && kept(typed.key) === typed.text) keep(typed.key, undefined);
  keep(
    keyOf(sessionId),
    all.filter((entry) => entry !== settled),
  );
  return settled;
}
