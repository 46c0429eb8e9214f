import { Badge, Group, NativeSelect, NumberInput, Stack, Text, Title } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useFetched } from "../api/hooks";
import { EarlierDraft } from "../cards/parts/Shell";
import type { RunDetail, StepRecord } from "../contract";
import { exampleName } from "../examples/names";
import { Notes } from "../runs/Notes";
import { StatusBadge } from "../runs/StatusBadge";
import { Section } from "../ui/Section";
import { Loaded, Problem } from "../ui/States";
import { capitalise } from "../ui/words";
import { NamedValues } from "../values/NamedValues";
import { pickExample, useTestRun } from "./tested";

/** What a step read and gave in the latest test. */
export function LastRun({ step, children }: { step: string; children?: ReactNode }) {
  const { report, results, shown, runId } = useTestRun();
  const detail = useFetched<RunDetail>(runId && `/runs/${runId}?whole=0`);

  return (
    <Stack gap="sm">
      <Group justify="space-between">
        <Title order={3} fz={14}>
          In the last test
        </Title>
        {report && <EarlierDraft hash={report.workflow_hash} />}
      </Group>
      {results.length > 1 && (
        <NativeSelect
          size="xs"
          aria-label="Example"
          value={shown?.index}
          data={results.map(({ name, index }) => ({ value: String(index), label: exampleName(name, index) }))}
          onChange={(event) => pickExample(Number(event.target.value))}
        />
      )}
      {children}
      {runId ? (
        <Loaded from={detail}>
          {({ steps }) => <Records key={runId} records={steps.filter((record) => record.step === step)} />}
        </Loaded>
      ) : (
        <Text size="sm" c="dimmed">
          Run the test to see what goes in and comes out.
        </Text>
      )}
    </Stack>
  );
}

/** A step in a body has a record for each item or round. */
function Records({ records }: { records: StepRecord[] }) {
  const [place, setPlace] = useState(
    Math.max(
      0,
      records.findIndex(({ status }) => status === "failed"),
    ),
  );
  const record = records[place];
  if (!record) {
    return (
      <Text size="sm" c="dimmed">
        The run did not reach this step.
      </Text>
    );
  }
  return (
    <>
      {records.length > 1 && (
        <NumberInput
          size="xs"
          label={`Pass, of ${records.length}`}
          min={1}
          max={records.length}
          allowDecimal={false}
          defaultValue={place + 1}
          onChange={(number) => records[Number(number) - 1] && setPlace(Number(number) - 1)}
        />
      )}
      <RecordView record={record} />
    </>
  );
}

/** `brief` leaves out what went in. */
export function RecordView({ record, brief }: { record: StepRecord; brief?: boolean }) {
  return (
    <>
      <Group gap="xs" fz="xs" c="dimmed">
        <StatusBadge status={record.status} />
        {record.source !== "real" && <Badge color="yellow">{capitalise(record.source)}</Badge>}
        {record.handle && `Left by “${record.handle}” · `}
        {record.milliseconds.toFixed(1)} ms
      </Group>
      <Problem>{record.fault?.message}</Problem>
      <Notes notes={record.notes} />
      {!brief && (
        <Section title="Went in">
          <NamedValues values={record.inputs} />
        </Section>
      )}
      <Section title="Came out">
        <NamedValues values={record.outputs} />
      </Section>
    </>
  );
}
