import { navigate } from "wouter/use-browser-location";
import { post } from "../../api/http";
import type { SessionView } from "../../contract";
import type { Action } from "../../types";
import { writeStored } from "../../ui/storage";
import { enqueue } from "./outbox";

export const composerKey = (sessionId: string) => `${sessionId}:composer`;

/** Opens a new conversation with its first action waiting. Typed text moves to its composer until it is accepted. */
export async function startSession(action: Action, text?: string) {
  const session = await post<SessionView>("/sessions");
  const key = composerKey(session.id);
  writeStored(key, text);
  enqueue(session, action, text ? { key, text } : undefined);
  navigate(`/sessions/${session.id}`);
}
