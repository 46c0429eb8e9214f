import { create } from "zustand";
import type { Frame } from "../contract";
import { EMPTY, fold, type Timeline } from "./fold";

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
  past: false,
};

/** The open conversation. */
export const useSession = create<SessionStore>(() => CLOSED);

export const usePast = () => useSession((state) => state.past);

export const useOffer = (action: string) =>
  useSession((state) => state.session?.offers.find((offer) => offer.action === action));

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
