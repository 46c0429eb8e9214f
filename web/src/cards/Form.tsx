import { FlaskConical, ListChecks } from "lucide-react";
import type { FormCard } from "../contract";
import { useNewest } from "../session/cards";
import { useOffer } from "../session/store";
import { Points } from "../ui/Section";
import { FORM_ACTIONS, OpenForm } from "./parts/OpenForm";
import { Line, Shell } from "./parts/Shell";

export function Form({ card, seq }: { card: FormCard; seq: number }) {
  const offered = useOffer(FORM_ACTIONS[card.purpose]) !== undefined;
  const live = useNewest("form") === card && offered;

  if (card.purpose === "testdata") {
    if (!live) return <Line icon={FlaskConical}>Asked for test data.</Line>;
    return (
      <Shell icon={FlaskConical} title="What should it be tested on?">
        <OpenForm card={card} seq={seq} />
      </Shell>
    );
  }
  return (
    <Shell icon={ListChecks} title="Requirements">
      <Points title="What you asked for" items={card.requirements} />
      {live ? (
        <OpenForm card={card} seq={seq} />
      ) : (
        <Points title="What I asked" items={card.questions.map(({ text }) => text)} />
      )}
    </Shell>
  );
}
