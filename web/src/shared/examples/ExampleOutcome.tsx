import { Stack } from "@mantine/core";
import type { ExampleResult } from "../../contract";
import { Collapsible } from "../../ui/Collapsible";
import { BulletList, Section } from "../../ui/Section";
import { ReadNotes } from "../runs/status";
import { NamedValues } from "../values/Outputs";
import { MismatchContext, ValueView } from "../values/ValueView";
import { Faults } from "../workflow/StepLinks";

const MISMATCHES_LISTED = 5;

/** Compares an example's expected and actual results. */
export function ExampleOutcome({ result, sent = false }: { result: ExampleResult; sent?: boolean }) {
  const { expected, actual, mismatches, fault } = result;
  const names = Object.keys({ ...expected, ...actual });
  const unlisted = mismatches.length - MISMATCHES_LISTED;
  const differences = mismatches.slice(0, MISMATCHES_LISTED).map(({ message }) => message);
  const told = fault?.code === "wrong_output" || fault?.code === "wrong_calls";
  return (
    <Stack gap="xs">
      {fault && !(told && mismatches.length > 0) && <Faults faults={[fault]} />}
      {result.doubt && (
        <Section title="Why this is not proven" color="var(--warn)">
          <div className="prose">{result.doubt}</div>
        </Section>
      )}
      <ReadNotes notes={result.notes} />
      <MismatchContext value={new Set(mismatches.map(({ path }) => path))}>
        {names.map((name) => (
          <Pair key={name} name={name} expected={expected?.[name]} actual={actual[name]} />
        ))}
        {(result.expected_calls || result.calls.length > 0) && (
          <Pair
            name={sent ? "Requests" : "Requests (simulated)"}
            path="calls"
            expected={result.expected_calls ?? undefined}
            actual={result.calls}
          />
        )}
      </MismatchContext>
      {result.mails.map((mail, place) => (
        <Section key={place} title="The mail, as it would look">
          <ValueView value={mail} />
        </Section>
      ))}
      <BulletList
        title="Differences"
        color="var(--bad)"
        items={unlisted > 0 ? [...differences, `and ${unlisted} more`] : differences}
      />
      <Collapsible label="Input" open={result.generated}>
        <NamedValues values={result.inputs} />
      </Collapsible>
    </Stack>
  );
}

function Pair({
  name,
  path = name,
  expected,
  actual,
}: {
  name: string;
  path?: string;
  expected: unknown;
  actual: unknown;
}) {
  return (
    <div>
      <div className="value-name">{name}</div>
      <div className="side-by-side">
        {expected !== undefined && (
          <Section title="Expected">
            <ValueView value={expected} path={path} />
          </Section>
        )}
        <Section title="Actual">
          <ValueView value={actual} path={path} />
        </Section>
      </div>
    </div>
  );
}
