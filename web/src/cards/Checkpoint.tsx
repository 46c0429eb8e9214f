import { Bookmark } from "lucide-react";
import type { CheckpointCard } from "../contract";
import { count } from "../ui/words";
import { Line } from "./parts/Shell";

export function Checkpoint({ card }: { card: CheckpointCard }) {
  return (
    <Line icon={Bookmark}>
      Checkpoint: {card.label} ({card.steps > 0 ? count(card.steps, "step") : "empty canvas"})
    </Line>
  );
}
