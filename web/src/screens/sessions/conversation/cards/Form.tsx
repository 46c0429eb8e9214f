import { FlaskConical, ListChecks } from "lucide-react";
import type { FormCard } from "../../../../contract";
import { useLatestCard } from "../../../../shared/session/cards";
import { useOffer, useSession } from "../../../../shared/session/store";
import type { Card } from "../../../../types";
import { CardBox, CardLine } from "../../../../ui/CardBox";
import { Collapsible } from "../../../../ui/Collapsible";
import { count } from "../../../../ui/format";
import { BulletList } from "../../../../ui/Section";
import { useStoredState } from "../../../../ui/storage";
import { UnsavedExamples } from "../../panels/examples/UnsavedExamples";
import { ActiveForm, FORM_ACTIONS, type FormEdits } from "./ActiveForm";

const isResult = (card: Card) => card.kind === "test_result" || (card.kind === "change_set" && !card.by_hand);

function titleOf({ purpose, questions }: FormCard) {
  if (purpose === "testdata") return "What should it be tested on?";
  return questions.length > 0 ? `${count(questions.length, "question")} before I plan` : "Show me an example";
}

export function Form({ card, seq }: { card: FormCard; seq: number }) {
  const offered = useOffer(FORM_ACTIONS[card.purpose]) !== undefined;
  const isNewest = useLatestCard("form") === card;
  const live = isNewest && offered;
  const [edits, store] = useStoredState<FormEdits>(`${useSession((state) => state.id)}:testdata`, {});
  const isSpent = useSession(({ cards, past, session }) => {
    const isTested = cards.some((frame) => frame.seq > (edits.sentFrom ?? Infinity) && isResult(frame.card));
    return past || isTested || (edits.sentFrom !== undefined && session?.busy);
  });
  const requirements = <BulletList title="What you asked for" items={card.requirements} />;

  if (live) {
    return (
      <CardBox icon={card.purpose === "testdata" ? FlaskConical : ListChecks} title={titleOf(card)}>
        {requirements}
        <ActiveForm card={card} seq={seq} />
      </CardBox>
    );
  }
  if (card.purpose === "testdata" && isNewest && !isSpent && edits.forms && edits.revision !== undefined) {
    return (
      <CardBox icon={FlaskConical} title="Test data that is not saved">
        <UnsavedExamples
          forms={edits.forms}
          revision={edits.revision}
          onChange={(forms) => store({ ...edits, forms })}
          onDone={() => store(undefined)}
        />
      </CardBox>
    );
  }
  if (card.purpose === "testdata") return <CardLine icon={FlaskConical}>Asked for test data.</CardLine>;
  return (
    <Collapsible
      label={card.questions.length > 0 ? `Asked ${count(card.questions.length, "question")}` : "How I read the goal"}
    >
      {requirements}
      <BulletList title="What I asked" items={card.questions.map(({ text }) => text)} />
    </Collapsible>
  );
}
