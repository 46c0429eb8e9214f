import { Badge, Group, NativeSelect, NumberInput, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { create } from "zustand";
import { apiQuery } from "../../../../api/query";
import type { RunDetail, StepRecord } from "../../../../contract";
import { exampleName } from "../../../../shared/examples/ExampleView";
import { OutdatedBadge, ReadNotes, StatusBadge } from "../../../../shared/runs/status";
import { useLatestCard } from "../../../../shared/session/cards";
import { MailPreview, NamedValues } from "../../../../shared/values/Outputs";
import { capitalise } from "../../../../ui/format";
import { Section } from "../../../../ui/Section";
import { ErrorMessage, Loaded } from "../../../../ui/States";

const usePicked = create(() => ({ index: -1 }));

const pickExample = (index: number) => usePicked.setState({ index });

/** Returns the run of the latest test that steps are shown with: the chosen example's, or else a failed one. */
export function useTestRun() {
  const report = useLatestCard("test_result")?.report;
  const picked = usePicked((state) => state.index);
  const results = report?.results.filter(({ run_id }) => run_id) ?? [];
  const shown =
    results.find(({ index }) => index === picked) ?? results.find(({ verdict }) => verdict === "failed") ?? results[0];
  return { report, results, shown, runId: shown?.run_id ?? null };
}

/** Shows a step's inputs and outputs in the latest test. */
export function LastRun({ step, children }: { step: string; children?: ReactNode }) {
  const { report, results, shown, runId } = useTestRun();
  const detail = useQuery(apiQuery<RunDetail>(runId && `/runs/${runId}?whole=0`));

  return (
    <Stack gap="sm">
      <Group justify="space-between">
        <Title order={3} fz={14}>
          In the last test
        </Title>
        {report && <OutdatedBadge hash={report.workflow_hash} />}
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

/** `brief` omits the inputs. */
export function RecordView({ record, brief }: { record: StepRecord; brief?: boolean }) {
  return (
    <>
      <Group gap="xs" fz="xs" c="dimmed">
        <StatusBadge status={record.status} />
        {record.source !== "real" && <Badge color="yellow">{capitalise(record.source)}</Badge>}
        {record.handle && `Left by “${record.handle}” · `}
        {record.milliseconds.toFixed(1)} ms
      </Group>
      <ErrorMessage>{record.fault?.message}</ErrorMessage>
      <ReadNotes notes={record.notes} />
      {!brief && (
        <Section title="Went in">
          <NamedValues values={record.inputs} />
        </Section>
      )}
      <MailPreview preview={record.preview} />
      <Section title="Came out">
        <NamedValues values={record.outputs} />
      </Section>
    </>
  );
}
