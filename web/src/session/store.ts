import { create } from "zustand";
import { useMayTake } from "../access/store";
import type { Frame } from "../contract";
import { EMPTY, fold, type Timeline } from "./fold";
import type { Waiting } from "./outbox";

export type Connection = "connecting" | "online" | "offline";

interface SessionStore extends Timeline {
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
  held: Waiting | undefined;
  /** It shows an earlier moment or a recording, so nothing may be sent or saved. */
  past: boolean;
}

export const CLOSED: SessionStore = {
  ...EMPTY,
  id: "",
  connection: "connecting",
  missing: null,
  loadedSeq: 0,
  progress: "",
  reply: "",
  refusal: null,
  unavailable: null,
  held: undefined,
  past: false,
};

/** The open conversation. */
export const useSession = create<SessionStore>(() => CLOSED);

export const usePast = () => useSession((state) => state.past);

/** The offer, if it stands and the user's role may take it. */
export function useOffer(action: string) {
  const offer = useSession((state) => state.session?.offers.find((offer) => offer.action === action));
  return useMayTake(action) ? offer : undefined;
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
        return { ...fold(state, frame), progress: "", reply: "" };
      default:
        return fold(state, frame);
    }
  });
}
