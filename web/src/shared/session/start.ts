import { navigate } from "wouter/use-browser-location";
import { post } from "../../api/http";
import type { SessionView } from "../../contract";
import type { Action } from "../../types";
import { writeStored } from "../../ui/storage";
import { enqueue } from "./outbox";

export const composerKey = (sessionId: string) => `${sessionId}:composer`;

/** Creates a session and queues its first action. The typed text stays in the composer until the action is accepted. */
export async function startSession(action: Action, text?: string) {
  const session = await post<SessionView>("/sessions");
  const key = composerKey(session.id);
  writeStored(key, text);
  enqueue(session, action, text ? { key, text } : undefined);
  navigate(`/sessions/${session.id}`);
}
