import { Badge, Group, NativeSelect, NumberInput, Stack, Text, Title } from "@mantine/core";
import { useState } from "react";
import { useFetched } from "../api/hooks";
import type { RunDetail, StepRecord } from "../contract";
import { StatusBadge } from "../runs/StatusBadge";
import { useNewest } from "../session/cards";
import { useSession } from "../session/store";
import { Section } from "../ui/Section";
import { Loaded, Problem } from "../ui/States";
import { capitalise } from "../ui/words";
import { NamedValues } from "../values/NamedValues";

/** What a step read and gave in the latest test. */
export function LastRun({ step }: { step: string }) {
  const trial = useSession((state) => state.trial);
  const results =
    useNewest("test_result")?.report.results.filter(({ run_id }) => trial?.runIds.includes(run_id ?? "")) ?? [];
  const [picked, pick] = useState("");
  const shown =
    results.find(({ run_id }) => run_id === picked) ??
    results.find(({ verdict }) => verdict === "failed") ??
    results[0];
  const runId = shown?.run_id ?? trial?.runIds.at(-1);
  const detail = useFetched<RunDetail>(runId ? `/runs/${runId}` : null, results.length);

  return (
    <Stack gap="sm">
      <Title order={3} fz={14}>
        In the last test
      </Title>
      {results.length > 1 && (
        <NativeSelect
          size="xs"
          aria-label="Example"
          value={runId}
          data={results.map(({ run_id, name, index }) => ({
            value: run_id ?? "",
            label: name || `Example ${index + 1}`,
          }))}
          onChange={(event) => pick(event.target.value)}
        />
      )}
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
      <Group gap="xs" fz="xs" c="dimmed">
        <StatusBadge status={record.status} />
        {record.source !== "real" && <Badge color="yellow">{capitalise(record.source)}</Badge>}
        {record.handle && `Left by “${record.handle}” · `}
        {record.milliseconds.toFixed(1)} ms
      </Group>
      <Problem>{record.fault?.message}</Problem>
      <Section title="Went in">
        <NamedValues values={record.inputs} />
      </Section>
      <Section title="Came out">
        <NamedValues values={record.outputs} />
      </Section>
    </>
  );
}
