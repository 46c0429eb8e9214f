import { FlaskConical, ListChecks } from "lucide-react";
import type { FormCard } from "../contract";
import { useNewest } from "../session/cards";
import { useOffer } from "../session/store";
import { Fold } from "../ui/Fold";
import { Points } from "../ui/Section";
import { count } from "../ui/words";
import { FORM_ACTIONS, OpenForm } from "./parts/OpenForm";
import { Line, Shell } from "./parts/Shell";

function titleOf({ purpose, questions }: FormCard) {
  if (purpose === "testdata") return "What should it be tested on?";
  return questions.length > 0 ? `${count(questions.length, "question")} before I plan` : "Show me an example";
}

export function Form({ card, seq }: { card: FormCard; seq: number }) {
  const offered = useOffer(FORM_ACTIONS[card.purpose]) !== undefined;
  const live = useNewest("form") === card && offered;
  const requirements = <Points title="What you asked for" items={card.requirements} />;

  if (live) {
    return (
      <Shell icon={card.purpose === "testdata" ? FlaskConical : ListChecks} title={titleOf(card)}>
        {requirements}
        <OpenForm card={card} seq={seq} />
      </Shell>
    );
  }
  if (card.purpose === "testdata") return <Line icon={FlaskConical}>Asked for test data.</Line>;
  return (
    <Fold
      label={card.questions.length > 0 ? `Asked ${count(card.questions.length, "question")}` : "How I read the goal"}
    >
      {requirements}
      <Points title="What I asked" items={card.questions.map(({ text }) => text)} />
    </Fold>
  );
}
