import { create } from "zustand";
import type { Frame } from "../../contract";
import { useIsAllowed } from "../auth/user";
import type { PendingSubmission } from "./outbox";
import { applyFrame, INITIAL_STATE, type SessionState } from "./reducer";

export type Connection = "connecting" | "online" | "offline";

interface SessionStore extends SessionState {
  id: string;
  connection: Connection;
  /** Why the session cannot be opened. */
  missing: string | null;
  /** The last frame number when the page loaded. Later frames are shown as new. */
  loadedSeq: number;
  progress: string;
  reply: string;
  refusal: string | null;
  /** Why the server cannot save at the moment, although it answers. */
  unavailable: string | null;
  /** The submission that was refused because it seems to contain a key. */
  refusedForKey: PendingSubmission | undefined;
  /** Whether this is an earlier turn or a recording, in which case nothing may be sent or saved. */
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

/** The open session. */
export const useSession = create<SessionStore>(() => CLOSED);

export const usePast = () => useSession((state) => state.past);

/** Returns the offer if the server makes it and the user's role allows it. */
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
