import { Badge, Group, Stack, Text } from "@mantine/core";
import type { Change, FieldChange } from "../../contract";
import { capitalise } from "../../ui/format";
import { Section } from "../../ui/Section";
import { ValueView } from "../values/ValueView";
import { describePath, isShort } from "./describe";
import { StepLink } from "./StepLinks";
import { useDescribeReference } from "./steps";

export const CHANGE_COLORS = { added: "teal", changed: "yellow", removed: "red" };

const LONGEST_IN_LINE = 80;

export function Changes({ changes }: { changes: Change[] }) {
  return changes.map((change, index) => (
    <Stack key={index} gap={4}>
      <Group gap="xs" wrap="nowrap">
        <Badge color={CHANGE_COLORS[change.kind]}>{capitalise(change.kind)}</Badge>
        {change.step ? <StepLink id={change.step} title={change.title} /> : change.title}
      </Group>
      {change.fields.map((field) => (
        <Field key={field.path} {...field} />
      ))}
    </Stack>
  ));
}

function Field({ path, ...values }: FieldChange) {
  const inWords = useDescribeReference();
  const [before, after] = [values.before, values.after].map((value) => inWords(path, value));
  const place = (
    <Text span size="xs" c="dimmed">
      {path === "after" ? "Runs after" : describePath(path)}
    </Text>
  );
  if (isShort(before, LONGEST_IN_LINE) && isShort(after, LONGEST_IN_LINE)) {
    return (
      <Group gap="2px 6px" className="field-change">
        {place}
        {before !== null && <del>{String(before)}</del>}
        {after !== null && <ins>{String(after)}</ins>}
      </Group>
    );
  }
  return (
    <div>
      {place}
      <div className="side-by-side">
        <Section title="Before">
          <ValueView value={before} />
        </Section>
        <Section title="After">
          <ValueView value={after} />
        </Section>
      </div>
    </div>
  );
}
