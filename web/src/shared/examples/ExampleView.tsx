import { Stack } from "@mantine/core";
import type { EarlierTurn, Example } from "../../contract";
import { Section } from "../../ui/Section";
import { NamedValues } from "../values/Outputs";
import { ValueView } from "../values/ValueView";

function EarlierTurns({ turns }: { turns: EarlierTurn[] }) {
  if (turns.length === 0) return null;
  return (
    <Section title="After these earlier messages">
      {turns.map(({ inputs }, index) => (
        <NamedValues key={index} values={inputs} />
      ))}
    </Section>
  );
}

export function ExampleView({ example }: { example: Example }) {
  return (
    <Stack gap="xs">
      <EarlierTurns turns={example.earlier} />
      <Section title="Input">
        <NamedValues values={example.inputs} />
      </Section>
      {example.expect && (
        <Section title="Expected result">
          <NamedValues values={example.expect} />
        </Section>
      )}
      {example.fails !== null && (
        <Section title="Expected to fail, saying">
          <ValueView value={example.fails} />
        </Section>
      )}
      {example.calls && (
        <Section title="Expected requests">
          <ValueView value={example.calls} />
        </Section>
      )}
      {Object.keys(example.replies).length > 0 && (
        <Section title="Pinned replies">
          <NamedValues values={example.replies} />
        </Section>
      )}
    </Stack>
  );
}

export const exampleName = (name: string | undefined, index: number) => name || `Example ${index + 1}`;
