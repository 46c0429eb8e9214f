import { Divider, Group, Stack, Text, Title } from "@mantine/core";
import { MousePointerClick } from "lucide-react";
import { useView } from "../builder/view";
import { START } from "../canvas/layout";
import { StepLink } from "../cards/parts/StepLinks";
import { useSession } from "../session/store";
import { Section } from "../ui/Section";
import { Empty, Problem } from "../ui/States";
import { ValueView } from "../values/ValueView";
import { useStep } from "./find";
import { KindIcon, kindName, titleOf } from "./kinds";
import { LastRun } from "./LastRun";
import { settingsInWords } from "./plain";

export function StepPanel() {
  const id = useView((view) => view.step) ?? "";
  const step = useStep(id);
  const canvas = useSession((state) => state.canvas);

  if (id === START && canvas) {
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
  if (!step) {
    return (
      <Empty icon={MousePointerClick} title="Pick a step">
        Choose one on the canvas to see its settings, and what went in and came out.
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
      {canvas?.problems.map((fault, index) => fault.step === id && <Problem key={index}>{fault.message}</Problem>)}
      {settingsInWords(step).map(([label, value]) => (
        <Section key={label} title={label}>
          <Setting value={value} />
        </Section>
      ))}
      <Divider />
      <LastRun step={id} />
    </Stack>
  );
}

/** A setting that only names an input or an earlier step's output says where it comes from. */
function Setting({ value }: { value: unknown }) {
  const [, source = "", name] = (typeof value === "string" && /^\{\{\s*(\w+)\.(\w+)\s*\}\}$/.exec(value)) || [];
  const fromStep = useStep(source) !== undefined;
  if (source === "inputs") return <ValueView value={`The input “${name}”`} />;
  if (!fromStep) return <ValueView value={value} />;
  return (
    <div className="value value-word">
      The {name} from <StepLink id={source} />
    </div>
  );
}
