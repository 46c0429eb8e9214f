import { navigate } from "wouter/use-browser-location";
import { post } from "../api/http";
import { composerKey } from "../chat/Composer";
import type { SessionView } from "../contract";
import { keep } from "../session/kept";
import { enqueue } from "../session/outbox";
import type { Action } from "../types";

/** Opens a new conversation with its first action waiting. Typed text moves to its composer until it is accepted. */
export async function start(action: Action, text?: string) {
  const session = await post<SessionView>("/sessions");
  const key = composerKey(session.id);
  keep(key, text);
  enqueue(session, action, text ? { key, text } : undefined);
  navigate(`/sessions/${session.id}`);
}
