import { Button, Group } from "@mantine/core";
import { Link } from "wouter";
import { Only } from "../../access/Only";
import { useFetched } from "../../api/hooks";
import type { RunDetail } from "../../contract";
import { RunOnLive } from "../../runs/RunOnLive";

/** A run of the draft is not offered to the live version, whose writes are real. */
export function RunAgain({ runId }: { runId: string }) {
  const run = useFetched<RunDetail>(`/runs/${runId}?whole=0`).data?.run;
  if (!run) return null;
  return (
    <Group gap={6}>
      <Only from="builder">{run.version !== null && <RunOnLive run={run} />}</Only>
      <Button size="xs" variant="default" component={Link} href={`/runs/${runId}`}>
        Open the run
      </Button>
    </Group>
  );
}
