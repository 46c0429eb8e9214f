import { Stack, Text } from "@mantine/core";
import type { CSSProperties } from "react";
import type { Example, Workflow } from "../contract";
import { same } from "../editing/schema";
import { useNewest } from "../session/cards";
import { Section } from "../ui/Section";
import { Marks, ValueView } from "../values/ValueView";
import { exampleName } from "./names";

const NOT_AN_ERROR = { "--bad": "var(--warn)", "--bad-tint": "var(--warn-tint)" } as CSSProperties;

const expected = ({ expect, calls }: Example): Record<string, unknown> => ({ ...expect, ...(calls && { calls }) });

/** What each outdated example expects, beside what the changed workflow gives. */
export function NewResults({ draft, proposed }: { draft: Workflow; proposed: Workflow }) {
  const results = useNewest("test_result")?.report.results;
  return draft.examples.map((example, index) => {
    const [old, fresh] = [expected(example), expected(proposed.examples[index] ?? example)];
    const names = Object.keys({ ...old, ...fresh }).filter((name) => !same(old[name], fresh[name]));
    const paths = results?.find((result) => result.index === index)?.mismatches.map(({ path }) => path);
    return names.map((name) => (
      <Stack key={`${index}:${name}`} gap={4}>
        <Text size="sm" fw={600}>
          {exampleName(example.name, index)} · {name}
        </Text>
        <Marks value={new Set(paths)}>
          <div className="side-by-side" style={NOT_AN_ERROR}>
            <Section title="Expected until now">
              <ValueView value={old[name]} path={name} />
            </Section>
            <Section title="After your change" color="var(--brand)">
              <ValueView value={fresh[name]} path={name} />
            </Section>
          </div>
        </Marks>
      </Stack>
    ));
  });
}
