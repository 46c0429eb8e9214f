import { Button, Group, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { post } from "../../api/http";
import { useAction } from "../../api/query";
import type { Report, Skill } from "../../contract";
import { useHasRole } from "../../shared/auth/user";
import { ExampleOutcome } from "../../shared/examples/ExampleOutcome";
import { ExampleView } from "../../shared/examples/ExampleView";
import { VerdictBadge } from "../../shared/runs/status";
import { describeSettings } from "../../shared/workflow/describe";
import { kindName, titleOf } from "../../shared/workflow/kinds";
import { Parameters } from "../../shared/workflow/Parameters";
import { SettingValue } from "../../shared/workflow/StepLinks";
import { Collapsible } from "../../ui/Collapsible";
import { Section } from "../../ui/Section";
import { ErrorMessage } from "../../ui/States";

export function SkillVersion({ skill, testPath }: { skill: Skill; testPath: string }) {
  const [report, setReport] = useState<Report>();
  const [mutation, mayTest] = [useAction(), useHasRole("builder")];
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
            <Collapsible key={index} label={label}>
              {result ? <ExampleOutcome result={result} /> : <ExampleView example={example} />}
            </Collapsible>
          );
        })}
      </Section>
      {mayTest && (
        <Group gap="xs">
          <Button
            loading={mutation.isPending}
            onClick={() => mutation.run(() => post<Report>(testPath).then(setReport))}
          >
            Run its tests
          </Button>
          {report && report.simulated.length > 0 && <Text size="sm">Simulated: {report.simulated.join(", ")}</Text>}
        </Group>
      )}
      <ErrorMessage>{mutation.error}</ErrorMessage>
    </Stack>
  );
}

function Steps({ steps }: { steps: Skill["workflow"]["steps"] }) {
  return steps.map((step) => (
    <Collapsible key={step.id} label={`${titleOf(step)} · ${kindName(step.kind)}`}>
      <Stack gap="xs">
        {describeSettings(step).map(([label, value]) => (
          <Section key={label} title={label}>
            <SettingValue value={value} />
          </Section>
        ))}
        {"steps" in step && <Steps steps={step.steps} />}
      </Stack>
    </Collapsible>
  ));
}
