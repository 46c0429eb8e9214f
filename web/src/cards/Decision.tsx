import { CircleCheck } from "lucide-react";
import type { DecisionCard } from "../contract";
import { useOutdated } from "../session/cards";
import { Line } from "./parts/Shell";

const SOLE_USER = "local";

export function Decision({ card }: { card: DecisionCard }) {
  const outdated = useOutdated(card.hash ?? "") && card.hash !== null;
  return (
    <Line icon={CircleCheck}>
      {card.text}
      {card.actor !== SOLE_USER && ` · ${card.actor}`}
      {outdated && " · no longer applies, as the draft has changed"}
    </Line>
  );
}
