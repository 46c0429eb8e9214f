import { type CardFrame, type Offer, SAMPLES_REQUEST } from "../../../../contract";
import type { Action } from "../../../../types";

/** Returns the action that retries what failed at card `seq`, or undefined once the conversation has moved on. */
export function retryOf(cards: CardFrame[], seq: number, offers: Offer[]): Action | undefined {
  const offered = (action: string) => offers.some((offer) => offer.action === action);
  const later = cards.filter((frame) => frame.seq > seq);
  if (later.some(({ card }) => card.kind !== "form")) return;
  if (later.length > 0) return offered("submit_requirements") ? { kind: "submit_requirements" } : undefined;

  const before = cards.findLast((frame) => frame.seq < seq)?.card;
  if (before?.kind === "user" && offered("send_goal")) {
    return { kind: "send_goal", goal: before.text, examples: before.examples };
  }
  if (before?.kind === "user" && before.text !== SAMPLES_REQUEST && offered("say")) {
    return { kind: "say", text: before.text };
  }
  const kind = (["provide_testdata", "run_test"] as const).find(offered);
  return kind && { kind };
}
