import { Alert, Stack, Text } from "@mantine/core";
import type { ModelTest } from "../../contract";
import { count, formatDuration } from "../../ui/format";
import { Section } from "../../ui/Section";

const OUTCOMES = {
  ready: { title: "It works", color: "teal" },
  failed: { title: "It does not work", color: "red" },
  small_context: { title: "Its context window is too small", color: "red" },
  unsure: { title: "It answers, but may cut long prompts", color: "yellow" },
};

export function ModelTestResult({ test }: { test: ModelTest }) {
  return (
    <Alert p="sm" {...OUTCOMES[test.outcome]}>
      <Stack gap={6}>
        <div className="prose">{test.message}</div>
        {test.remedy && <Section title="What to do">{test.remedy}</Section>}
        <Text size="xs" c="dimmed">
          {formatDuration(test.seconds * 1000)} · {count(test.tokens, "token")}
        </Text>
      </Stack>
    </Alert>
  );
}
