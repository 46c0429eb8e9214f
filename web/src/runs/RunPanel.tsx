import { Divider, Stack, Title } from "@mantine/core";
import { useEffect, useState } from "react";
import { useFetched } from "../api/hooks";
import type { RunList } from "../contract";
import { Fold } from "../ui/Fold";
import { Loaded } from "../ui/States";
import { moment } from "../ui/words";
import { Published, type PublishedProps } from "./Published";
import { RunForm } from "./RunForm";
import { RunResult } from "./RunResult";
import { StatusBadge } from "./StatusBadge";

const POLL_MS = 400;

export function RunPanel() {
  return <Published>{(published) => <Runs {...published} />}</Published>;
}

function Runs(published: PublishedProps) {
  const [started, setStarted] = useState<string>();
  const list = useFetched<RunList>(`/workflows/${published.workflowId}/runs`, started);

  useEffect(() => {
    if (!list.data?.runs.some(({ status }) => status === "running")) return;
    const timer = setTimeout(list.reload, POLL_MS);
    return () => clearTimeout(timer);
  }, [list.data, list.reload]);

  return (
    <Stack>
      <RunForm {...published} onStarted={setStarted} />
      <Divider />
      <Title order={2} fz={14}>
        Runs
      </Title>
      <Loaded from={list}>
        {({ runs }) =>
          runs.length === 0
            ? "No runs yet."
            : runs.map((run) => (
                <Fold
                  key={run.run_id}
                  open={run.run_id === started}
                  label={
                    <>
                      <StatusBadge status={run.status} /> Version {run.version} · {moment(run.started_at)}
                    </>
                  }
                >
                  <RunResult run={run} />
                </Fold>
              ))
        }
      </Loaded>
    </Stack>
  );
}
