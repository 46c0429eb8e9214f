import { Button, Group, Stack, Textarea } from "@mantine/core";
import { type SyntheticEvent, useState } from "react";
import { useTask } from "../../api/hooks";
import type { Example, FormCard, Question } from "../../contract";
import { ExampleEditor } from "../../examples/ExampleEditor";
import { type ExampleForm, examplesFrom, formFrom, isBlank } from "../../examples/fields";
import { useKept } from "../../session/kept";
import { send } from "../../session/link";
import { useSession } from "../../session/store";
import { Fold } from "../../ui/Fold";
import { Problem } from "../../ui/States";
import { Guesses } from "./Guesses";
import { NoExample } from "./NoExample";

export const FORM_ACTIONS = { requirements: "submit_requirements", testdata: "provide_testdata" };

/** What the user changed. It carries over to the next form card, unless it was sent from an earlier one. */
interface Edits {
  goal?: string;
  answers?: Record<string, string>;
  forms?: ExampleForm[];
  sentFrom?: number;
}

/** The form's button is always in sight, but its end may not be. */
function reveal(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "nearest" });
}

/** The form that can be filled in now. Its button is among the offers, which name it by its id. */
export function OpenForm({ card, seq }: { card: FormCard; seq: number }) {
  const sessionId = useSession((state) => state.id);
  const [stored, store] = useKept<Edits>(`${sessionId}:${card.purpose}`, {});
  const [asking, setAsking] = useState(false);
  const task = useTask();

  const edits = (stored.sentFrom ?? seq) === seq ? stored : {};
  const edit = (changed: Edits) => store({ ...edits, ...changed, sentFrom: undefined });
  const goal = edits.goal ?? card.goal;
  const answers = { ...card.answers, ...edits.answers };
  const forms =
    edits.forms ?? (card.examples.length > 0 ? card.examples : [{}]).map((example) => formFrom(example, card));
  const blank = forms.every(isBlank);

  // They stay settled when the form comes back, as it does after a failure.
  const [settled, setSettled] = useKept<number[]>(`${sessionId}:guesses`, []);
  function settle(index: number, confirmed: Example | null) {
    setSettled([...settled, index]);
    if (confirmed) edit({ forms: [...forms.filter((form) => !isBlank(form)), formFrom(confirmed, card)] });
  }

  const sendForm = () =>
    task.start(async () => {
      const examples = await examplesFrom(forms);
      const answered = Object.fromEntries(
        card.questions.flatMap(({ id }) => (answers[id]?.trim() ? [[id, answers[id]]] : [])),
      );
      store({ ...edits, sentFrom: seq });
      if (card.purpose === "testdata") return send({ kind: "provide_testdata", examples });
      send({ kind: "submit_requirements", goal: goal === card.goal ? null : goal, answers: answered, examples });
    });

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (blank && !asking) setAsking(true);
    else sendForm();
  }

  return (
    <form id={FORM_ACTIONS[card.purpose]} onSubmit={submit}>
      <Stack gap="sm">
        {card.purpose === "requirements" && (
          <Fold label="Reword the goal" open={edits.goal !== undefined}>
            <Textarea
              aria-label="Goal"
              autosize
              maxRows={8}
              value={goal}
              onChange={(event) => edit({ goal: event.target.value })}
            />
          </Fold>
        )}
        {card.questions.map((question) => (
          <Asked
            key={question.id}
            question={question}
            answer={answers[question.id] ?? ""}
            onChange={(text) => edit({ answers: { ...edits.answers, [question.id]: text } })}
          />
        ))}
        <ExampleEditor forms={forms} onChange={(changed) => edit({ forms: changed })} />
        <Guesses guesses={card.proposed_examples} settled={settled} onSettle={settle} />
        {asking && blank && <NoExample purpose={card.purpose} onProceed={sendForm} />}
        {task.error && (
          <div ref={reveal}>
            <Problem>{task.error}</Problem>
          </div>
        )}
      </Stack>
    </form>
  );
}

function Asked({
  question,
  answer,
  onChange,
}: {
  question: Question;
  answer: string;
  onChange: (text: string) => void;
}) {
  return (
    <Stack gap={6}>
      <Textarea
        label={question.text}
        autosize
        maxRows={6}
        value={answer}
        onChange={(event) => onChange(event.target.value)}
      />
      <Group gap={6}>
        {question.choices.map((choice) => (
          <Button
            key={choice}
            size="compact-sm"
            maw="100%"
            variant={choice === answer ? "light" : "default"}
            aria-pressed={choice === answer}
            onClick={() => onChange(choice)}
          >
            {choice}
          </Button>
        ))}
      </Group>
    </Stack>
  );
}
