import { create } from "zustand";
import type { Frame } from "../../contract";
import { useIsAllowed } from "../auth/user";
import type { PendingSubmission } from "./outbox";
import { applyFrame, INITIAL_STATE, type SessionState } from "./reducer";

export type Connection = "connecting" | "online" | "offline";

interface SessionStore extends SessionState {
  id: string;
  connection: Connection;
  /** Why the conversation cannot be opened at all. */
  missing: string | null;
  /** The last frame that was history when the page loaded; later ones are news. */
  loadedSeq: number;
  progress: string;
  reply: string;
  refusal: string | null;
  /** Why the server, though it answers, can save nothing for now. */
  unavailable: string | null;
  /** What was refused because it seems to hold a key. */
  refusedForKey: PendingSubmission | undefined;
  /** It shows an earlier moment or a recording, so nothing may be sent or saved. */
  past: boolean;
}

export const CLOSED: SessionStore = {
  ...INITIAL_STATE,
  id: "",
  connection: "connecting",
  missing: null,
  loadedSeq: 0,
  progress: "",
  reply: "",
  refusal: null,
  unavailable: null,
  refusedForKey: undefined,
  past: false,
};

/** The open conversation. */
export const useSession = create<SessionStore>(() => CLOSED);

export const usePast = () => useSession((state) => state.past);

/** The offer, if it stands and the user's role may take it. */
export function useOffer(action: string) {
  const offer = useSession((state) => state.session?.offers.find((offer) => offer.action === action));
  return useIsAllowed(action) ? offer : undefined;
}

export function receive(frame: Frame) {
  useSession.setState((state) => {
    switch (frame.kind) {
      case "progress":
        return { progress: frame.text };
      case "delta":
        return { reply: state.reply + frame.text };
      case "accepted":
        return { refusal: null };
      case "refused":
        return { refusal: frame.error };
      case "state":
        return { ...applyFrame(state, frame), progress: "", reply: "" };
      default:
        return applyFrame(state, frame);
    }
  });
}
