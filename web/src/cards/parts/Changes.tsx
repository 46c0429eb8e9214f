import { Badge, Group, SimpleGrid, Stack, Text } from "@mantine/core";
import type { Change } from "../../contract";
import { placeInWords } from "../../step/plain";
import { Section } from "../../ui/Section";
import { capitalise } from "../../ui/words";
import { ValueView } from "../../values/ValueView";
import { StepLink } from "./StepLinks";

export const CHANGE_COLORS = { added: "teal", changed: "yellow", removed: "red" };

export function Changes({ changes }: { changes: Change[] }) {
  return changes.map((change, index) => (
    <Stack key={index} gap={4}>
      <Group gap="xs" wrap="nowrap">
        <Badge color={CHANGE_COLORS[change.kind]}>{capitalise(change.kind)}</Badge>
        {change.step ? <StepLink id={change.step} title={change.title} /> : change.title}
      </Group>
      {change.fields.map(({ path, before, after }) => (
        <div key={path}>
          <Text size="xs" c="dimmed" mb={2}>
            {placeInWords(path)}
          </Text>
          <SimpleGrid cols={2} spacing="xs">
            <Section title="Before">
              <ValueView value={before} />
            </Section>
            <Section title="After">
              <ValueView value={after} />
            </Section>
          </SimpleGrid>
        </div>
      ))}
    </Stack>
  ));
}
