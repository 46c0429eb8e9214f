import { ActionIcon, Badge, Button, Group, Paper, Stack, Text, TextInput } from "@mantine/core";
import { EyeOff, FlaskConical, type LucideIcon, Pencil, Plus, Trash2 } from "lucide-react";
import { useTask } from "../api/hooks";
import { StepLinks } from "../cards/parts/StepLinks";
import type { CanvasFrame, Example, ExampleSent, Workflow } from "../contract";
import { edit, useCanEdit } from "../editing/change";
import { same } from "../editing/schema";
import { useNewest } from "../session/cards";
import { useKept } from "../session/kept";
import { useSession } from "../session/store";
import { everyStep } from "../step/find";
import { Fold } from "../ui/Fold";
import { Empty, Problem } from "../ui/States";
import { VerdictBadge } from "../ui/VerdictBadge";
import { ExampleFields } from "./ExampleEditor";
import { ExampleView } from "./ExampleView";
import { type ExampleForm, examplesFrom, formFrom } from "./fields";
import { exampleName } from "./names";

/** An example is known by its content, since its place can change while it is open. */
interface Open {
  was: Example | null;
  form: ExampleForm;
}

const saveExamples = ({ revision }: CanvasFrame, examples: ExampleSent[]) =>
  edit(revision, [{ op: "update", fields: { examples } }]);

function slotsOf({ inputs, steps }: Workflow) {
  const outputs = new Set(everyStep(steps).flatMap((step) => (step.kind === "output" ? Object.keys(step.values) : [])));
  const slots = (names: string[]) => names.map((name) => ({ name }));
  return { inputs: Object.entries(inputs).map(([name, { type }]) => ({ name, type })), outputs: slots([...outputs]) };
}

const ASKS_A_MODEL = ["llm", "classify", "extract_fields", "agent"];

const pinnableIn = ({ steps }: Workflow) =>
  everyStep(steps).flatMap((step) => {
    if (step.kind === "http") return [`${step.method} ${step.url}`];
    return ASKS_A_MODEL.includes(step.kind) ? [step.id] : [];
  });

export function ExamplesPanel() {
  const canvas = useSession((state) => state.canvas);
  const [open, setOpen] = useKept<Open | null>(`${useSession((state) => state.id)}:example`, null);
  const latest = useNewest("test_result")?.report;
  const canEdit = useCanEdit();
  const task = useTask();
  if (!canvas) return null;

  const isOnlyPlanned = canvas.ghost !== null && canvas.draft.steps.length === 0;
  const examples = (isOnlyPlanned && canvas.ghost ? canvas.ghost : canvas.draft).examples;
  const report = latest?.workflow_hash === canvas.hash ? latest : undefined;
  const store = (changed: ExampleSent[]) => task.start(() => saveExamples(canvas, changed));
  const begin = (was: Example | null) => setOpen({ was, form: formFrom(was ?? {}, slotsOf(canvas.draft)) });
  const openAt = open ? examples.findIndex((example) => same(example, open.was)) : -1;
  const locked = !canEdit || isOnlyPlanned;

  const save = ({ form }: Open) =>
    task.start(async () => {
      const [made] = await examplesFrom([form]);
      const example = made ?? (Object.keys(canvas.draft.inputs).length === 0 ? form.rest : undefined);
      if (!example) throw new Error("Give the example an input first.");
      await saveExamples(
        canvas,
        (examples as ExampleSent[]).toSpliced(openAt < 0 ? examples.length : openAt, 1, example),
      );
      setOpen(undefined);
    });

  const editor = open && (
    <Paper key="editor" withBorder p="sm" bg="var(--ground)" role="group" aria-label="Example being edited">
      <Stack gap="sm">
        {open.was && openAt < 0 && (
          <Text size="xs" c="var(--warn)">
            This example was changed or deleted elsewhere. Saving adds yours as a new one.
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
          mayFail={everyStep(canvas.draft.steps).some((step) => step.kind === "fail")}
          isChat={canvas.draft.chat !== null}
          onChange={(form) => setOpen({ ...open, form })}
        />
        <Problem>{task.error}</Problem>
        <Group gap="xs">
          <Button size="xs" disabled={locked} onClick={() => save(open)}>
            Save the example
          </Button>
          <Button size="xs" variant="default" onClick={() => setOpen(undefined)}>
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
              <Tool icon={Pencil} label="Edit" disabled={locked || open !== null} onClick={() => begin(example)} />
              <Tool icon={EyeOff} label={example.skip ? "Stop skipping" : "Skip"} disabled={locked} onClick={skip} />
              <Tool
                icon={Trash2}
                label="Delete"
                disabled={locked}
                onClick={() => store(examples.toSpliced(index, 1))}
              />
            </Group>
            <Fold
              label={
                example.expect || example.calls || example.fails
                  ? "Input and expected result"
                  : "Input; nothing is expected of it"
              }
              open={examples.length === 1}
            >
              <ExampleView example={example} />
            </Fold>
          </Paper>
        );
      })}
      {openAt < 0 && editor}
      {!open && (
        <>
          <Problem>{task.error}</Problem>
          <Button
            size="xs"
            variant="default"
            disabled={locked}
            leftSection={<Plus size={14} />}
            onClick={() => begin(null)}
          >
            Add an example
          </Button>
        </>
      )}
      {report?.verdict !== "failed" && <StepLinks label="Reached by no example:" ids={report?.unreached ?? []} />}
    </Stack>
  );
}

function Tool({
  icon: Icon,
  label,
  ...rest
}: {
  icon: LucideIcon;
  label: string;
  disabled: boolean;
  onClick: () => void;
}) {
  return (
    <ActionIcon className="tool" variant="subtle" color="gray" title={label} aria-label={label} {...rest}>
      <Icon size={15} />
    </ActionIcon>
  );
}
