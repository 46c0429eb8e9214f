import { Bookmark } from "lucide-react";
import type { CheckpointCard } from "../contract";
import { count } from "../ui/words";
import { Line } from "./parts/Shell";

export function Checkpoint({ card }: { card: CheckpointCard }) {
  if (card.steps === 0) return null;
  return <Line icon={Bookmark}>Checkpoint saved ({count(card.steps, "step")}), so you can go back.</Line>;
}
