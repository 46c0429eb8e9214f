import { CircleCheck } from "lucide-react";
import type { DecisionCard } from "../contract";
import { Line } from "./parts/Shell";

const SOLE_USER = "local";

export function Decision({ card }: { card: DecisionCard }) {
  return (
    <Line icon={CircleCheck}>
      {card.text}
      {card.actor !== SOLE_USER && ` · ${card.actor}`}
    </Line>
  );
}
