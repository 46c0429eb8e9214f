import { MessageCircleQuestion } from "lucide-react";
import type { ChallengeCard } from "../contract";
import { Points } from "../ui/Section";
import { Shell } from "./parts/Shell";

export function Challenge({ card }: { card: ChallengeCard }) {
  const questions = card.questions.map(({ text, choices }) =>
    choices.length ? `${text} (${choices.join(" / ")})` : text,
  );
  return (
    <Shell
      icon={MessageCircleQuestion}
      tone="warn"
      title={questions.length > 0 ? "I need to know more" : "I can't do this as it stands"}
    >
      <div className="prose">{card.reason}</div>
      <Points title="Answer in the box below" items={questions} />
    </Shell>
  );
}
