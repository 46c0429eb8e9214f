import { Alert, Button, Group, Stack, Text, Title } from "@mantine/core";
import { MousePointerClick } from "lucide-react";
import type { Note } from "../../../../contract";
import { useSession } from "../../../../shared/session/store";
import { useView } from "../../../../shared/session/view";
import { ValueView } from "../../../../shared/values/ValueView";
import { Changes } from "../../../../shared/workflow/Changes";
import { describeSettings } from "../../../../shared/workflow/describe";
import { KindIcon, kindName, titleOf } from "../../../../shared/workflow/kinds";
import { SettingValue } from "../../../../shared/workflow/StepLinks";
import { useStep } from "../../../../shared/workflow/steps";
import { humanise } from "../../../../ui/format";
import { Section } from "../../../../ui/Section";
import { Empty, ErrorMessage, Loaded } from "../../../../ui/States";
import { START } from "../../canvas/layout";
import { useCatalogue } from "../../editing/catalogue";
import { useDraftStep } from "../../editing/commands";
import { discardUnsaved, useUnsavedSteps } from "../../editing/unsaved";
import { LastRun } from "./LastRun";
import { NoteEditor } from "./NoteEditor";
import { StepEditor, WorkflowEditor } from "./StepEditor";

export function StepPanel() {
  const id = useView((view) => view.step) ?? "";
  const step = useStep(id);
  const built = useDraftStep(id);
  const canvas = useSession((state) => state.canvas);
  const past = useSession((state) => state.past);
  const typed = useUnsavedSteps();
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
  if (!step && !past && Object.hasOwn(typed, id)) return <OrphanedEdits id={id} />;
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
      {canvas?.problems.map(
        (fault, index) => fault.step === id && <ErrorMessage key={index}>{fault.message}</ErrorMessage>,
      )}
      {describeSettings(step).map(([label, value]) => (
        <Section key={label} title={label}>
          <SettingValue value={value} />
        </Section>
      ))}
      {built && <LastRun step={id} />}
    </Stack>
  );
}

/** Shows the unsaved settings of a step or note that was deleted elsewhere. */
function OrphanedEdits({ id }: { id: string }) {
  const settings = Object.entries(useUnsavedSteps()[id] ?? {});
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
      <Button size="xs" variant="default" onClick={() => discardUnsaved(id)}>
        Discard
      </Button>
    </Stack>
  );
}
