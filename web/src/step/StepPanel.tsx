import { Alert, Button, Group, Stack, Text, Title } from "@mantine/core";
import { MousePointerClick } from "lucide-react";
import { useView } from "../builder/view";
import { START } from "../canvas/layout";
import { Changes } from "../cards/parts/Changes";
import { StepLink } from "../cards/parts/StepLinks";
import type { Note } from "../contract";
import { useCatalogue } from "../editing/catalogue";
import { useBuiltStep } from "../editing/gestures";
import { NoteEditor } from "../editing/NoteEditor";
import { StepEditor, WorkflowEditor } from "../editing/StepEditor";
import { forgetTyped, useAllTyped } from "../editing/typed";
import { useSession } from "../session/store";
import { Section } from "../ui/Section";
import { Empty, Loaded, Problem } from "../ui/States";
import { humanise } from "../ui/words";
import { ValueView } from "../values/ValueView";
import { useStep } from "./find";
import { KindIcon, kindName, titleOf } from "./kinds";
import { LastRun } from "./LastRun";
import { loneReference, settingsInWords } from "./plain";

export function StepPanel() {
  const id = useView((view) => view.step) ?? "";
  const step = useStep(id);
  const built = useBuiltStep(id);
  const canvas = useSession((state) => state.canvas);
  const past = useSession((state) => state.past);
  const typed = useAllTyped();
  const catalogue = useCatalogue();

  if (id === START && canvas) {
    if (!past && (!canvas.ghost || canvas.draft.steps.length > 0))
      return <Loaded from={catalogue}>{(kinds) => <WorkflowEditor workflow={canvas.draft} kinds={kinds} />}</Loaded>;
    const inputs = Object.entries((canvas.ghost ?? canvas.draft).inputs);
    return (
      <Section title="What a run is given">
        <ValueView
          value={inputs.map(([name, { type, required }]) => ({
            Name: name,
            Type: type,
            Needed: required ? "Yes" : "No",
          }))}
        />
      </Section>
    );
  }
  if (built && !past) {
    const proposed = canvas?.changes.filter((change) => change.step === id) ?? [];
    return (
      <Loaded from={catalogue}>
        {(kinds) => (
          <StepEditor key={id} step={built} kinds={kinds}>
            {proposed.length > 0 && (
              <div className="inset tried">
                <Section title="Waiting for your approval">
                  <Changes changes={proposed} />
                </Section>
              </div>
            )}
          </StepEditor>
        )}
      </Loaded>
    );
  }
  const note = step ? undefined : canvas?.draft.notes.find((note) => note.id === id);
  if (note)
    return past ? (
      <div className="prose">{note.text}</div>
    ) : (
      <NoteEditor key={id} id={id} notes={canvas?.draft.notes ?? []} />
    );
  if (!step && !past && Object.hasOwn(typed, id)) return <Orphaned id={id} />;
  if (!step) {
    return (
      <Empty icon={MousePointerClick} title="Pick a step">
        Choose one on the canvas to change its settings, and to see what went in and came out.
      </Empty>
    );
  }
  return (
    <Stack key={id}>
      <Group gap={10} wrap="nowrap">
        <span className="tile">
          <KindIcon kind={step.kind} size={16} />
        </span>
        <div>
          <Title order={2} fz={15} className="prose">
            {titleOf(step)}
          </Title>
          <Text size="xs" c="dimmed">
            {kindName(step.kind)} · {step.id}
          </Text>
        </div>
      </Group>
      {!past && (
        <Text size="xs" c="dimmed">
          This step is only proposed. Ask for a change in the chat, or approve it and then edit it here.
        </Text>
      )}
      {canvas?.problems.map((fault, index) => fault.step === id && <Problem key={index}>{fault.message}</Problem>)}
      {settingsInWords(step).map(([label, value]) => (
        <Section key={label} title={label}>
          <Setting value={value} />
        </Section>
      ))}
      {built && <LastRun step={id} />}
    </Stack>
  );
}

/** What was typed for a step or a note that has gone. */
function Orphaned({ id }: { id: string }) {
  const settings = Object.entries(useAllTyped()[id] ?? {});
  return (
    <Stack>
      <Alert color="yellow" p="xs">
        This was deleted or renamed elsewhere. Copy what you typed, or bring it back under History.
      </Alert>
      {settings.map(([name, { value }]) => (
        <Section key={name} title={humanise(name)}>
          <ValueView value={name === "notes" ? (value as Note[]).find((note) => note.id === id)?.text : value} />
        </Section>
      ))}
      <Button size="xs" variant="default" onClick={() => forgetTyped(id)}>
        Discard
      </Button>
    </Stack>
  );
}

/** A setting that only names an input or an earlier step's output says where it comes from. */
export function Setting({ value }: { value: unknown }) {
  const [source = "", name] = loneReference(value);
  const fromStep = useStep(source) !== undefined;
  if (source === "inputs") return <ValueView value={`The input “${name}”`} />;
  if (!fromStep) return <ValueView value={value} />;
  return (
    <div className="value value-word">
      The {name} from <StepLink id={source} />
    </div>
  );
}
