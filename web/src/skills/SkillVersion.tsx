import { Button, Group, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { useRole } from "../access/store";
import { useTask } from "../api/hooks";
import { post } from "../api/http";
import { ExampleOutcome } from "../cards/parts/ExampleOutcome";
import type { Report, Skill } from "../contract";
import { ExampleView } from "../examples/ExampleView";
import { kindName, titleOf } from "../step/kinds";
import { settingsInWords } from "../step/plain";
import { Setting } from "../step/StepPanel";
import { Fold } from "../ui/Fold";
import { Section } from "../ui/Section";
import { Problem } from "../ui/States";
import { VerdictBadge } from "../ui/VerdictBadge";
import { Parameters } from "./Parameters";

export function SkillVersion({ skill, testPath }: { skill: Skill; testPath: string }) {
  const [report, setReport] = useState<Report>();
  const [task, mayTest] = [useTask(), useRole("builder")];
  const { goal, steps, examples } = skill.workflow;
  return (
    <Stack className="surface" p="md">
      <Section title="Built for">
        <Text className="prose">{goal || skill.workflow.title}</Text>
        {skill.reworked && (
          <Text size="sm" c="dimmed">
            It was changed after its first plan, so this may not tell all that it does.
          </Text>
        )}
      </Section>
      <Parameters parameters={skill.parameters} />
      {skill.parameters.length === 0 && <Text size="sm">{skill.unlifted || "It has no parameters."}</Text>}
      <Section title="Steps">
        <Steps steps={steps} />
      </Section>
      <Section title="Examples">
        {examples.map((example, index) => {
          const result = report?.results.find((one) => one.index === index);
          const label = (
            <>
              {example.name || `Example ${index + 1}`}
              {result && <VerdictBadge verdict={result.verdict} />}
            </>
          );
          return (
            <Fold key={index} label={label}>
              {result ? <ExampleOutcome result={result} /> : <ExampleView example={example} />}
            </Fold>
          );
        })}
      </Section>
      {mayTest && (
        <Group gap="xs">
          <Button loading={task.working} onClick={() => task.start(() => post<Report>(testPath).then(setReport))}>
            Run its tests
          </Button>
          {report && report.simulated.length > 0 && <Text size="sm">Simulated: {report.simulated.join(", ")}</Text>}
        </Group>
      )}
      <Problem>{task.error}</Problem>
    </Stack>
  );
}

function Steps({ steps }: { steps: Skill["workflow"]["steps"] }) {
  return steps.map((step) => (
    <Fold key={step.id} label={`${titleOf(step)} · ${kindName(step.kind)}`}>
      <Stack gap="xs">
        {settingsInWords(step).map(([label, value]) => (
          <Section key={label} title={label}>
            <Setting value={value} />
          </Section>
        ))}
        {"steps" in step && <Steps steps={step.steps} />}
      </Stack>
    </Fold>
  ));
}
