import { FlaskConical, ListChecks } from "lucide-react";
import type { FormCard } from "../contract";
import { Unsaved } from "../examples/Unsaved";
import { useNewest } from "../session/cards";
import { useKept } from "../session/kept";
import { useOffer, useSession } from "../session/store";
import type { Card } from "../types";
import { Fold } from "../ui/Fold";
import { Points } from "../ui/Section";
import { count } from "../ui/words";
import { type Edits, FORM_ACTIONS, OpenForm } from "./parts/OpenForm";
import { Line, Shell } from "./parts/Shell";

const isResult = (card: Card) => card.kind === "test_result" || (card.kind === "change_set" && !card.by_hand);

function titleOf({ purpose, questions }: FormCard) {
  if (purpose === "testdata") return "What should it be tested on?";
  return questions.length > 0 ? `${count(questions.length, "question")} before I plan` : "Show me an example";
}

export function Form({ card, seq }: { card: FormCard; seq: number }) {
  const offered = useOffer(FORM_ACTIONS[card.purpose]) !== undefined;
  const isNewest = useNewest("form") === card;
  const live = isNewest && offered;
  const [edits, store] = useKept<Edits>(`${useSession((state) => state.id)}:testdata`, {});
  const isSpent = useSession(({ cards, past, session }) => {
    const isTested = cards.some((frame) => frame.seq > (edits.sentFrom ?? Infinity) && isResult(frame.card));
    return past || isTested || (edits.sentFrom !== undefined && session?.busy);
  });
  const requirements = <Points title="What you asked for" items={card.requirements} />;

  if (live) {
    return (
      <Shell icon={card.purpose === "testdata" ? FlaskConical : ListChecks} title={titleOf(card)}>
        {requirements}
        <OpenForm card={card} seq={seq} />
      </Shell>
    );
  }
  if (card.purpose === "testdata" && isNewest && !isSpent && edits.forms && edits.revision !== undefined) {
    return (
      <Shell icon={FlaskConical} title="Test data that is not saved">
        <Unsaved
          forms={edits.forms}
          revision={edits.revision}
          onChange={(forms) => store({ ...edits, forms })}
          onDone={() => store(undefined)}
        />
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
