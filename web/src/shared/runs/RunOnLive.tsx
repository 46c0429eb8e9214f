import { Button, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { post, RequestError } from "../../api/http";
import { apiQuery } from "../../api/query";
import type { RerunRequest, Run, WorkflowSummary } from "../../contract";
import { Confirm } from "../../ui/Dialog";

/** Starts a new run with a failed one's inputs, and goes to it. */
export function RunOnLive({ run }: { run: Run }) {
  const live = useQuery(apiQuery<WorkflowSummary>(run.workflow_id && `/workflows/${run.workflow_id}`)).data
    ?.live_version;
  const [asking, setAsking] = useState(false);
  const [warned, setWarned] = useState(false);
  if (!live) return null;

  async function start() {
    const asked: Partial<RerunRequest> = { live: true, repeat_writes: warned };
    const started = await post<Run>(`/runs/${run.run_id}/rerun?whole=0`, asked).catch((error) => {
      if (error instanceof RequestError && error.code === "repeats_writes") setWarned(true);
      throw error;
    });
    navigate(`/runs/${started.run_id}`);
  }

  function close() {
    setAsking(false);
    setWarned(false);
  }

  return (
    <>
      <Button
        size="xs"
        variant={live === run.version ? "default" : "light"}
        leftSection={<Play size={13} />}
        onClick={() => setAsking(true)}
      >
        Run on the live version
      </Button>
      {asking && (
        <Confirm
          title={`Run these inputs on version ${live}?`}
          label={warned ? "Run all the same" : "Run"}
          danger={warned}
          work={start}
          onClose={close}
        >
          <Text size="sm">A new run starts from the first step, and its writes are real. This one stays as it is.</Text>
        </Confirm>
      )}
    </>
  );
}
