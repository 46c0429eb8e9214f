import { Info } from "lucide-react";
import type { NoticeCard } from "../contract";
import { Line } from "./parts/Shell";

export function Notice({ card }: { card: NoticeCard }) {
  return <Line icon={Info}>{card.text}</Line>;
}
