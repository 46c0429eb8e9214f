import { Badge, Button, Group, Paper, Stack, Text, TextInput } from "@mantine/core";
import { EyeOff, FlaskConical, Pencil, Plus, Trash2 } from "lucide-react";
import { useAction } from "../../../../api/query";
import type { Example, ExampleSent, Workflow } from "../../../../contract";
import { ExampleView, exampleName } from "../../../../shared/examples/ExampleView";
import { VerdictBadge } from "../../../../shared/runs/status";
import { useLatestCard } from "../../../../shared/session/cards";
import { editDraft, type Op, useCanEdit, useSaving } from "../../../../shared/session/edits";
import { useSession } from "../../../../shared/session/store";
import { isEqual } from "../../../../shared/values/json";
import { StepLinks } from "../../../../shared/workflow/StepLinks";
import { allSteps } from "../../../../shared/workflow/steps";
import { Collapsible } from "../../../../ui/Collapsible";
import { IconButton } from "../../../../ui/IconButton";
import { Empty, ErrorMessage } from "../../../../ui/States";
import { useStoredState } from "../../../../ui/storage";
import { ExampleFields } from "./ExampleEditor";
import { type ExampleForm, examplesFrom, formFrom } from "./fields";

/** The example being edited. It keeps a copy of the list, because the draft can change during editing. */
interface Open {
  revision: number;
  examples: Example[];
  place: number;
  form: ExampleForm;
}

const setExamples = (examples: ExampleSent[]): Op[] => [{ op: "update", fields: { examples } }];

function slotsOf({ inputs, steps }: Workflow) {
  const outputs = new Set(allSteps(steps).flatMap((step) => (step.kind === "output" ? Object.keys(step.values) : [])));
  const slots = (names: string[]) => names.map((name) => ({ name }));
  return { inputs: Object.entries(inputs).map(([name, { type }]) => ({ name, type })), outputs: slots([...outputs]) };
}

const ASKS_A_MODEL = ["llm", "classify", "extract_fields", "agent", "transcribe"];

const pinnableIn = ({ steps }: Workflow) =>
  allSteps(steps).flatMap((step) => {
    if (step.kind === "http") return [`${step.method} ${step.url}`];
    return ASKS_A_MODEL.includes(step.kind) ? [step.id] : [];
  });

export function ExamplesPanel() {
  const canvas = useSession((state) => state.canvas);
  const [open, setOpen] = useStoredState<Open | null>(`${useSession((state) => state.id)}:open-example`, null);
  const latest = useLatestCard("test_result")?.report;
  const canEdit = useCanEdit();
  const mutation = useAction();
  const saving = useSaving();
  if (!canvas) return null;

  const isOnlyPlanned = canvas.ghost !== null && canvas.draft.steps.length === 0;
  const examples = (isOnlyPlanned && canvas.ghost ? canvas.ghost : canvas.draft).examples;
  const report = latest?.workflow_hash === canvas.hash ? latest : undefined;
  const store = (changed: ExampleSent[]) => mutation.run(() => editDraft(canvas.revision, setExamples(changed)));
  const begin = (place: number) =>
    setOpen({
      revision: canvas.revision,
      examples,
      place,
      form: formFrom(examples[place] ?? {}, slotsOf(canvas.draft)),
    });
  const was = open?.examples[open.place];
  const openAt = was ? examples.findIndex((example) => isEqual(example, was)) : -1;
  const locked = !canEdit || isOnlyPlanned;

  async function opsOf({ form, examples, place }: Open) {
    const [made] = await examplesFrom([form]);
    const example = made ?? (Object.keys(canvas?.draft.inputs ?? {}).length === 0 ? form.rest : undefined);
    if (!example) throw new Error("Give the example an input first.");
    return setExamples((examples as ExampleSent[]).toSpliced(place, 1, example));
  }
  const close = () => {
    setOpen(undefined);
    saving.reset();
  };

  const editor = open && (
    <Paper key="editor" withBorder p="sm" bg="var(--ground)" role="group" aria-label="Example being edited">
      <Stack gap="sm">
        {was && openAt < 0 && (
          <Text size="xs" c="var(--warn)">
            This example was changed or deleted elsewhere. Saving keeps both changes, if they fit together.
          </Text>
        )}
        <TextInput
          size="xs"
          label="What it shows"
          placeholder="A name, such as “No orders at all”"
          value={open.form.rest.name ?? ""}
          onChange={({ target }) =>
            setOpen({ ...open, form: { ...open.form, rest: { ...open.form.rest, name: target.value } } })
          }
        />
        <ExampleFields
          form={open.form}
          pinnable={pinnableIn(canvas.draft)}
          mayFail={allSteps(canvas.draft.steps).some((step) => step.kind === "fail")}
          isChat={canvas.draft.chat !== null}
          onChange={(form) => setOpen({ ...open, form })}
        />
        <ErrorMessage>{saving.error}</ErrorMessage>
        <Group gap="xs">
          <Button size="xs" disabled={locked} onClick={() => saving.save(open.revision, () => opsOf(open), close)}>
            {saving.inConflict ? "Save mine anyway" : "Save the example"}
          </Button>
          <Button size="xs" variant="default" onClick={close}>
            Cancel
          </Button>
        </Group>
      </Stack>
    </Paper>
  );

  return (
    <Stack gap="sm">
      {examples.length === 0 && !open ? (
        <Empty icon={FlaskConical} title="No examples yet">
          An example is an input with the result that you expect. Every test runs them all.
        </Empty>
      ) : (
        <Text size="xs" c="dimmed">
          {isOnlyPlanned
            ? "These come with the plan. Once it is approved, you can change them here."
            : "Every test runs these. After a change here, run the test again."}
        </Text>
      )}
      {examples.map((example, index) => {
        if (index === openAt) return editor;
        const name = exampleName(example.name, index);
        const verdict = report?.results.find((result) => result.index === index)?.verdict;
        const skip = () => store(examples.with(index, { ...example, skip: !example.skip }));
        return (
          <Paper key={index} withBorder p="sm" role="group" aria-label={name}>
            <Group gap={4} wrap="nowrap">
              <Text size="sm" fw={600} mr="auto" c={example.skip ? "dimmed" : undefined} truncate>
                {name}
              </Text>
              {example.generated && <Badge color="yellow">Made up</Badge>}
              {example.skip && <Badge color="gray">Skipped</Badge>}
              {verdict && <VerdictBadge verdict={verdict} />}
              <IconButton
                className="tool"
                icon={Pencil}
                label="Edit"
                disabled={locked || open !== null}
                onClick={() => begin(index)}
              />
              <IconButton
                className="tool"
                icon={EyeOff}
                label={example.skip ? "Stop skipping" : "Skip"}
                disabled={locked}
                onClick={skip}
              />
              <IconButton
                className="tool"
                icon={Trash2}
                label="Delete"
                disabled={locked}
                onClick={() => store(examples.toSpliced(index, 1))}
              />
            </Group>
            <Collapsible
              label={
                example.expect || example.calls || example.fails
                  ? "Input and expected result"
                  : "Input; nothing is expected of it"
              }
              open={examples.length === 1}
            >
              <ExampleView example={example} />
            </Collapsible>
          </Paper>
        );
      })}
      {openAt < 0 && editor}
      {!open && (
        <>
          <ErrorMessage>{mutation.error}</ErrorMessage>
          <Button
            size="xs"
            variant="default"
            disabled={locked}
            leftSection={<Plus size={14} />}
            onClick={() => begin(examples.length)}
          >
            Add an example
          </Button>
        </>
      )}
      {report?.verdict !== "failed" && <StepLinks label="Reached by no example:" ids={report?.unreached ?? []} />}
    </Stack>
  );
}
