import { Button, Group, Stack, Text } from "@mantine/core";
import { Play } from "lucide-react";
import { useState } from "react";
import { post } from "../../../../api/http";
import { useAction } from "../../../../api/query";
import type { StepRecord } from "../../../../contract";
import { workflowPath } from "../../../../shared/session/edits";
import { isEqual } from "../../../../shared/values/json";
import { ErrorMessage } from "../../../../ui/States";
import type { Editing } from "./Inspector";
import { RecordView, useTestRun } from "./LastRun";

/** Runs the step with its unsaved settings. The result is hidden once the settings change. */
export function TryStep({ unsaved }: Pick<Editing, "unsaved">) {
  const asked = { ...unsaved, run_id: useTestRun().runId };
  const [tried, setTried] = useState<{ asked: object; record?: StepRecord }>();
  const mutation = useAction();
  if (!asked.run_id) return null;
  const current = tried && isEqual(tried.asked, asked) ? tried : undefined;

  const run = () =>
    mutation.run(async () => {
      setTried({ asked });
      setTried({ asked, record: await post<StepRecord>(`${workflowPath()}/try`, asked) });
    });

  return (
    <>
      <Group gap="xs" wrap="nowrap">
        <Button
          size="xs"
          variant="default"
          flex="none"
          loading={mutation.isPending}
          leftSection={<Play size={13} />}
          onClick={run}
        >
          Run this step
        </Button>
        <Text size="xs" c="dimmed">
          On this test's data. Writes are only simulated.
        </Text>
      </Group>
      <ErrorMessage>{current && mutation.error}</ErrorMessage>
      {current?.record && (
        <Stack gap="xs" className="inset tried" role="group" aria-label="Just now">
          <Text size="xs" fw={600}>
            Just now, with the settings above
          </Text>
          <RecordView record={current.record} brief />
        </Stack>
      )}
    </>
  );
}
