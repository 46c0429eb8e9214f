import { Alert, Badge, Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { type KeyboardEvent, type SyntheticEvent, useState } from "react";
import { useAction } from "../../../../api/query";
import type { Example, FormCard, Question } from "../../../../contract";
import { ExampleView } from "../../../../shared/examples/ExampleView";
import { send } from "../../../../shared/session/socket";
import { useSession } from "../../../../shared/session/store";
import { Collapsible } from "../../../../ui/Collapsible";
import { count } from "../../../../ui/format";
import { ErrorMessage } from "../../../../ui/States";
import { useStoredState } from "../../../../ui/storage";
import { ConnectModelHint } from "../../needs/ModelNeeds";
import { ExampleEditor } from "../../panels/examples/ExampleEditor";
import { type ExampleForm, examplesFrom, formFrom, isBlank } from "../../panels/examples/fields";
import { isFocusIdle } from "../focus";
import { Choices } from "./Choices";

export const FORM_ACTIONS = { requirements: "submit_requirements", testdata: "provide_testdata" };

/** The user's changes to a form. They carry over to the next form card, unless they were already submitted. */
export interface FormEdits {
  goal?: string;
  answers?: Record<string, string>;
  forms?: ExampleForm[];
  /** The revision that the test data was copied from. */
  revision?: number;
  sentFrom?: number;
}

/** Scrolls an error into view, because the end of the form can be hidden while its button is visible. */
function reveal(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "nearest" });
}

/** Focuses the first empty field, unless the focus is already in use. */
function focusFirstBlank(form: HTMLFormElement | null) {
  const blank = [...(form?.querySelectorAll("textarea") ?? [])].find((box) => !box.value);
  if (isFocusIdle()) blank?.focus({ preventScroll: true });
}

function submitOnControlEnter(event: KeyboardEvent<HTMLFormElement>) {
  const isOwn = event.currentTarget.contains(event.target as Node);
  if (isOwn && event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
}

/** The editable form. Its submit button is among the offers, and refers to the form by id. */
export function ActiveForm({ card, seq }: { card: FormCard; seq: number }) {
  const sessionId = useSession((state) => state.id);
  const [stored, store] = useStoredState<FormEdits>(`${sessionId}:${card.purpose}`, {});
  const [asking, setAsking] = useState(false);
  const mutation = useAction();

  const edits = (stored.sentFrom ?? seq) === seq ? stored : {};
  const edit = (changed: FormEdits) =>
    store({ revision: card.revision ?? undefined, ...edits, ...changed, sentFrom: undefined });
  const goal = edits.goal ?? card.goal;
  const answers = { ...card.answers, ...edits.answers };
  const forms =
    edits.forms ?? (card.examples.length > 0 ? card.examples : [{}]).map((example) => formFrom(example, card));
  const saved = useSession(({ canvas }) => (card.purpose === "requirements" && canvas?.draft.examples.length) || 0);
  const blank = !saved && forms.every(isBlank);

  const canvas = useSession((state) => state.canvas);
  const isRefused = useSession(({ cards }) => cards.some((frame) => frame.seq > seq && frame.card.kind === "error"));
  const inConflict = isRefused && canvas && (edits.revision ?? canvas.revision) < canvas.revision;

  // This is stored, so that settled proposals stay hidden when the form returns after a failure.
  const [settled, setSettled] = useStoredState<number[]>(`${sessionId}:guesses`, []);
  function settle(index: number, confirmed: Example | null) {
    setSettled([...settled, index]);
    if (confirmed) edit({ forms: [...forms.filter((form) => !isBlank(form)), formFrom(confirmed, card)] });
  }

  const sendForm = (overwrite?: number) =>
    mutation.run(async () => {
      const examples = await examplesFrom(forms);
      const answered = Object.fromEntries(
        card.questions.flatMap(({ id }) => (answers[id]?.trim() ? [[id, answers[id]]] : [])),
      );
      store({ ...edits, sentFrom: seq });
      const revision = edits.revision ?? card.revision;
      if (card.purpose === "testdata") return send({ kind: "provide_testdata", examples, revision, overwrite });
      send({ kind: "submit_requirements", goal: goal === card.goal ? null : goal, answers: answered, examples });
    });

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (event.target !== event.currentTarget) return; // the event came from a nested dialog's form
    if (blank && !asking) setAsking(true);
    else sendForm();
  }

  return (
    <form id={FORM_ACTIONS[card.purpose]} ref={focusFirstBlank} onSubmit={submit} onKeyDown={submitOnControlEnter}>
      <Stack gap="sm">
        {card.purpose === "requirements" && (
          <Collapsible label="Reword the goal" open={edits.goal !== undefined}>
            <Textarea
              aria-label="Goal"
              autosize
              maxRows={8}
              value={goal}
              onChange={(event) => edit({ goal: event.target.value })}
            />
          </Collapsible>
        )}
        {card.questions.map((question) => (
          <QuestionField
            key={question.id}
            question={question}
            answer={answers[question.id] ?? ""}
            onChange={(text) => edit({ answers: { ...edits.answers, [question.id]: text } })}
          />
        ))}
        {card.questions.length > 0 && <ConnectModelHint>A model understands freer wording.</ConnectModelHint>}
        {saved > 0 && <Text fz={13}>The plan will use the {count(saved, "example")} in the Examples panel too.</Text>}
        <ExampleEditor forms={forms} onChange={(changed) => edit({ forms: changed })} />
        <ProposedExamples guesses={card.proposed_examples} settled={settled} onSettle={settle} />
        {asking && blank && <NoExampleWarning purpose={card.purpose} onProceed={() => sendForm()} />}
        {inConflict && (
          <Group gap="xs">
            <Button size="xs" onClick={() => sendForm(canvas.revision)}>
              Save mine anyway
            </Button>
            <Button
              size="xs"
              variant="default"
              onClick={() =>
                edit({ revision: canvas.revision, forms: canvas.draft.examples.map((one) => formFrom(one, card)) })
              }
            >
              Use the saved examples
            </Button>
          </Group>
        )}
        {mutation.error && (
          <div ref={reveal}>
            <ErrorMessage>{mutation.error}</ErrorMessage>
          </div>
        )}
      </Stack>
    </form>
  );
}

function QuestionField({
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
        placeholder={question.choices.length > 0 ? "Type an answer, or pick one below" : "Your answer"}
        styles={{ label: { marginBottom: 6 } }}
        autosize
        maxRows={6}
        value={answer}
        onChange={(event) => onChange(event.target.value)}
      />
      <Choices choices={question.choices} picked={answer} onPick={onChange} />
    </Stack>
  );
}

const PROCEED_LABELS = { requirements: "Go on without an example", testdata: "Make up sample inputs" };

/** Asks for an example once before going on without one. */
function NoExampleWarning({ purpose, onProceed }: { purpose: FormCard["purpose"]; onProceed: () => void }) {
  return (
    <Alert color="yellow" p="sm" title="Can you add an example?">
      <div>Without one, a test can show that the workflow runs, but not that its result is right.</div>
      <Button size="xs" variant="default" mt="xs" autoFocus onClick={onProceed}>
        {PROCEED_LABELS[purpose]}
      </Button>
    </Alert>
  );
}

interface Props {
  guesses: Example[];
  /** The indexes of the proposals that were confirmed or dismissed. */
  settled: number[];
  onSettle: (index: number, confirmed: Example | null) => void;
}

/** Shows edge cases that the model proposed. One becomes an example only when the user confirms it. */
function ProposedExamples({ guesses, settled, onSettle }: Props) {
  return guesses.map((guess, index) => {
    if (settled.includes(index)) return null;
    const name = guess.name || `Guess ${index + 1}`;
    return (
      <Stack key={index} className="guess" gap="xs" role="group" aria-label={name}>
        <Group justify="space-between" gap="xs">
          <Text size="sm" fw={600}>
            {name}
          </Text>
          <Badge color="yellow">The model's guess</Badge>
        </Group>
        <ExampleView example={guess} />
        <Text size="xs" c="dimmed">
          It counts only if you confirm it. You can correct it once it is among your examples.
        </Text>
        <Group gap={6}>
          <Button size="xs" variant="light" onClick={() => onSettle(index, guess)}>
            That is right, add it
          </Button>
          <Button size="xs" variant="subtle" color="gray" onClick={() => onSettle(index, null)}>
            Dismiss
          </Button>
        </Group>
      </Stack>
    );
  });
}
