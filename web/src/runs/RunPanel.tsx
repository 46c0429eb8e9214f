import { Divider, Stack, Title } from "@mantine/core";
import { useState } from "react";
import { Only } from "../access/Only";
import { useFetched, usePolling } from "../api/hooks";
import type { RunList } from "../contract";
import { aboutRun, isLive } from "../history/words";
import { Fold } from "../ui/Fold";
import { Loaded } from "../ui/States";
import { Versions, type VersionsProps } from "./Published";
import { RunForm } from "./RunForm";
import { RunResult } from "./RunResult";
import { StatusBadge } from "./StatusBadge";

const POLL_MS = { running: 400, resting: 2000 };

export function RunPanel() {
  return <Versions>{(published) => <Runs {...published} />}</Versions>;
}

function Runs(published: VersionsProps) {
  const [started, setStarted] = useState<string>();
  const list = useFetched<RunList>(`/workflows/${published.workflowId}/runs`, started);
  const runs = list.data?.runs ?? [];
  const running = runs.some(({ status }) => status === "running");
  usePolling(list.reload, running ? POLL_MS.running : runs.some(isLive) ? POLL_MS.resting : null);

  return (
    <Stack>
      <Only from="builder" to="start a run">
        <RunForm {...published} onStarted={setStarted} />
      </Only>
      <Divider />
      <Title order={2} fz={14}>
        Runs
      </Title>
      <Loaded from={list}>
        {({ runs }) =>
          runs.length === 0
            ? "No runs yet. Each one will show here, with its result."
            : runs.map((run) => (
                <Fold
                  key={run.run_id}
                  open={run.run_id === started}
                  label={
                    <>
                      <StatusBadge status={run.status} /> {aboutRun(run)}
                    </>
                  }
                >
                  <RunResult run={run} onChange={list.reload} />
                </Fold>
              ))
        }
      </Loaded>
    </Stack>
  );
}
