// Loads a session's snapshot over HTTP, then follows it over a WebSocket that reconnects by itself.
import { apiUrl, get, parseJson, RequestError } from "../../api/http";
import type { Frame, SessionSnapshot } from "../../contract";
import type { Action } from "../../types";
import {
  acknowledge,
  enqueue,
  type KeyChoice,
  pendingSubmissions,
  type SourceText,
  usePendingSubmissions,
} from "./outbox";
import { applyFrame, INITIAL_STATE } from "./reducer";
import { CLOSED, receive, useSession } from "./store";
import { pushRevision } from "./undoStack";

const RETRY_MS = [200, 500, 1000, 2000];
const TOO_BIG = 1009;
const TRY_AGAIN_LATER = 1013;

let socket: WebSocket | undefined;
/** Whether this tab started the turn in progress. */
let acting = false;

/** Opens a session in the store, and returns a function that closes it. */
export function openSession(id: string): () => void {
  let closed = false;
  let failures = 0;
  let timer: number | undefined;

  function retry(attempt: () => void) {
    useSession.setState({ connection: "offline" });
    timer = window.setTimeout(attempt, RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)]);
  }

  async function load() {
    try {
      const { frames, since } = await get<SessionSnapshot>(`/sessions/${id}/moment`);
      if (closed) return;
      const state = frames.reduce(applyFrame, { ...INITIAL_STATE, since });
      useSession.setState({ ...state, loadedSeq: state.seq });
      connect();
    } catch (error) {
      if (closed) return;
      if (error instanceof RequestError && error.status === 404) useSession.setState({ missing: error.message });
      else retry(load);
    }
  }

  function connect() {
    const origin = location.origin.replace(/^http/, "ws");
    const opened = new WebSocket(origin + apiUrl(`/sessions/${id}/socket?after=${useSession.getState().seq}`));
    socket = opened;
    opened.onopen = () => {
      failures = 0;
      useSession.setState({ connection: "online", ...(pendingSubmissions(id).length === 0 && { unavailable: null }) });
      for (const { submission } of pendingSubmissions(id)) opened.send(JSON.stringify(submission));
    };
    opened.onmessage = ({ data }) => {
      if (closed) return;
      const frame: Frame = parseJson(data);
      if (frame.kind === "accepted" || frame.kind === "refused") {
        const settled = acknowledge(id, frame.id, frame.kind === "accepted");
        const refusedForKey = frame.kind === "refused" && frame.code === "holds_key" ? settled : undefined;
        useSession.setState({ refusedForKey, unavailable: null });
      }
      if (acting && frame.kind === "card" && frame.card.kind === "change_set" && frame.card.revision)
        pushRevision(id, frame.card.revision);
      if (frame.kind === "refused" || (frame.kind === "state" && !frame.session.busy)) acting = false;
      receive(frame);
    };
    opened.onclose = ({ code }) => {
      if (closed) return;
      if (code === TOO_BIG) {
        acknowledge(id, null, false);
        useSession.setState({ refusal: "That is too large to send. Use a smaller example." });
      }
      // The reason arrives just before as a progress frame, because a close frame holds too little text.
      const later = code === TRY_AGAIN_LATER;
      if (later) failures = RETRY_MS.length;
      useSession.setState(({ progress }) => (later ? { unavailable: progress, progress: "" } : { unavailable: null }));
      retry(connect);
    };
  }

  acting = false;
  useSession.setState({ ...CLOSED, id });
  load();
  return () => {
    closed = true;
    clearTimeout(timer);
    socket?.close();
    useSession.setState(CLOSED);
  };
}

/** Sends an action now or on reconnecting. Only one can be pending, except that Stop is always sent. */
export function send(action: Action, typed?: SourceText, keyChoice?: KeyChoice) {
  const { session, past } = useSession.getState();
  if (!session || past || (pendingSubmissions(session.id).length > 0 && action.kind !== "stop")) return;
  const submission = enqueue(session, action, typed, keyChoice);
  acting = true;
  useSession.setState({ refusal: null });
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(submission));
}

export const useSending = () => usePendingSubmissions(useSession((state) => state.id)).length > 0;
