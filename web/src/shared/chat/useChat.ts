// Holds one conversation with a chat workflow. The tab stores only its id, so a reload loses nothing.

import { skipToken, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { type HeaderFields, isNotFound } from "../../api/http";
import { refresh, setData, useErrorMessage } from "../../api/query";
import type { Transcript } from "../../contract";
import type { JsonObject } from "../../types";
import { readStored, useStoredState, writeStored } from "../../ui/storage";
import { isActive } from "../runs/describe";
import { newId } from "../session/outbox";

/** Requests a path under the chat's endpoint. It is a POST if there is a body, and otherwise a GET. */
export type ChatRequest = (path: string, body?: unknown, headers?: HeaderFields) => Promise<Transcript>;

const POLL_MS = { running: 300, resting: 2000 };

export function useChat(storageKey: string, ask: ChatRequest) {
  const key = `${storageKey}:conversation`;
  const unanswered = `${storageKey}:unanswered`;
  const [id, setId] = useStoredState(key, "");
  const [notFound, setNotFound] = useState<string>();
  const queryFor = (id: string) => ({ queryKey: ["chat", storageKey, id] });

  const query = useQuery({
    ...queryFor(id),
    queryFn: id ? () => ask(`/${id}`) : skipToken,
    refetchInterval({ state: { data } }) {
      const last = data?.turns.at(-1);
      if (last?.status === "running") return POLL_MS.running;
      return !data || (last && isActive(last)) ? POLL_MS.resting : false;
    },
  });
  const error = useErrorMessage(query) ?? notFound;
  const transcript = query.data;
  const last = transcript?.turns.at(-1);

  // The server no longer has this conversation, so the next message starts a new one.
  useEffect(() => {
    if (!isNotFound(query.error)) return;
    setNotFound(query.error?.message);
    writeStored(key, undefined);
  }, [query.error, key]);

  function show(changed?: Transcript) {
    if (changed) setData(queryFor(changed.conversation_id), changed);
    setNotFound(undefined);
    setId(changed?.conversation_id);
  }

  return {
    transcript,
    busy: last !== undefined && isActive(last),
    error,
    say: async (message: string, inputs: JsonObject) => {
      // Reuse the idempotency key until the server replies, so that a resend does not start a second run.
      const earlier = readStored<{ message: string; id: string; key: string }>(unanswered);
      const sent = earlier?.message === message && earlier.id === id ? earlier : { message, id, key: newId() };
      writeStored(unanswered, sent);
      try {
        show(await ask("", { message, inputs, conversation_id: id }, { "Idempotency-Key": sent.key }));
        writeStored(unanswered, undefined);
      } catch (error) {
        refresh(queryFor(id)); // the message may have arrived even so
        throw error;
      }
    },
    stop: () => ask(`/${id}/stop`, {}).then(show),
    startAgain: () => show(),
  };
}

export type ChatState = ReturnType<typeof useChat>;
