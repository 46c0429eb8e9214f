import type { CardFrame } from "../../contract";
import type { Card } from "../../types";
import { useSession } from "./store";

export type CardOf<Kind extends Card["kind"]> = Extract<Card, { kind: Kind }>;

export const latestCard = <Kind extends Card["kind"]>(cards: CardFrame[], kind: Kind) =>
  cards.findLast((frame) => frame.card.kind === kind)?.card as CardOf<Kind> | undefined;

export const useLatestCard = <Kind extends Card["kind"]>(kind: Kind) =>
  useSession((state) => latestCard(state.cards, kind));

/** Whether nothing has happened since the turn that made this card. */
export const useInLastTurn = (seq: number) =>
  useSession(({ cards }) => cards.at(-1)?.turn === cards.findLast((frame) => frame.seq === seq)?.turn);

/** Whether the conversation ends in a question that is answered in the composer. */
export const useIsAsking = () =>
  useSession(({ cards }) => {
    const last = cards.at(-1)?.card;
    return last?.kind === "challenge" && last.questions.length > 0;
  });

/** Whether the draft, as it stands, failed its last test. */
export const useHasFailed = () =>
  useSession(({ cards, canvas }) => {
    const report = latestCard(cards, "test_result")?.report;
    return report?.verdict === "failed" && report.workflow_hash === canvas?.hash;
  });

/** Whether the draft has changed since the workflow with this hash. */
export const useOutdated = (hash: string) => useSession((state) => state.canvas !== null && state.canvas.hash !== hash);
