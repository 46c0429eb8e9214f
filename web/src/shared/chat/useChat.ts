// One conversation with a chat workflow. The server holds it; the tab keeps only its id, so a reload loses nothing.
import { useCallback, useEffect, useRef, useState } from "react";
import { usePolling } from "../../api/hooks";
import { type HeaderFields, messageOf, RequestError } from "../../api/http";
import type { Transcript } from "../../contract";
import type { JsonObject } from "../../types";
import { readStored, useStoredState, writeStored } from "../../ui/storage";
import { isActive } from "../runs/describe";
import { newId } from "../session/outbox";

/** A GET of a path under the chat's address; with a body, a POST. */
export type ChatRequest = (path: string, body?: unknown, headers?: HeaderFields) => Promise<Transcript>;

const POLL_MS = { running: 300, resting: 2000 };

export function useChat(storageKey: string, ask: ChatRequest) {
  const key = `${storageKey}:conversation`;
  const unanswered = `${storageKey}:unanswered`;
  const [id, setId] = useStoredState(key, "");
  const [seen, setSeen] = useState<Transcript>();
  const [error, setTrouble] = useState<string>();
  const looking = useRef(false);
  const changes = useRef(0); // a look that began before a change must not undo it
  const transcript = seen?.conversation_id === id ? seen : undefined;

  const look = useCallback(async () => {
    if (!id || looking.current) return;
    const began = changes.current;
    looking.current = true;
    try {
      const found = await ask(`/${id}`);
      if (began === changes.current) setSeen(found);
      setTrouble(undefined);
    } catch (error) {
      if (error instanceof RequestError && error.status === 404) writeStored(key, undefined);
      setTrouble(messageOf(error));
    } finally {
      looking.current = false;
    }
  }, [id, key, ask]);
  useEffect(() => void look(), [look]);

  const last = transcript?.turns.at(-1);
  const busy = last !== undefined && isActive(last);
  const unread = id !== "" && !transcript;
  usePolling(look, last?.status === "running" ? POLL_MS.running : busy || unread ? POLL_MS.resting : null);

  function show(changed?: Transcript) {
    changes.current++;
    setTrouble(undefined);
    setSeen(changed);
    setId(changed?.conversation_id);
  }

  return {
    transcript,
    busy,
    error,
    say: async (message: string, inputs: JsonObject) => {
      // Until the server has replied, the same message keeps its key, so that sending it again starts no second run.
      const earlier = readStored<{ message: string; id: string; key: string }>(unanswered);
      const sent = earlier?.message === message && earlier.id === id ? earlier : { message, id, key: newId() };
      writeStored(unanswered, sent);
      try {
        show(await ask("", { message, inputs, conversation_id: id }, { "Idempotency-Key": sent.key }));
        writeStored(unanswered, undefined);
      } catch (error) {
        look(); // it may have arrived all the same
        throw error;
      }
    },
    stop: () => ask(`/${id}/stop`, {}).then(show),
    startAgain: () => show(),
  };
}

export type ChatState = ReturnType<typeof useChat>;
