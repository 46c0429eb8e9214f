import type { CardFrame } from "../contract";
import type { Card } from "../types";
import { useSession } from "./store";

export type CardOf<Kind extends Card["kind"]> = Extract<Card, { kind: Kind }>;

export const newest = <Kind extends Card["kind"]>(cards: CardFrame[], kind: Kind) =>
  cards.findLast((frame) => frame.card.kind === kind)?.card as CardOf<Kind> | undefined;

export const useNewest = <Kind extends Card["kind"]>(kind: Kind) => useSession((state) => newest(state.cards, kind));

/** Whether the draft has changed since the workflow with this hash. */
export const useOutdated = (hash: string) => useSession((state) => state.canvas !== null && state.canvas.hash !== hash);
