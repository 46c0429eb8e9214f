import { Button, Divider, Stack, Title } from "@mantine/core";
import { useDidUpdate } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { ListTree } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { apiQuery, refresh } from "../../../../api/query";
import type { Run, RunList } from "../../../../contract";
import { RequireRole } from "../../../../shared/auth/user";
import { SaveAsExample } from "../../../../shared/examples/SaveAsExample";
import { describeRun, isActive } from "../../../../shared/runs/describe";
import { InboxCard, inboxKey } from "../../../../shared/runs/InboxCard";
import { inboxQuery } from "../../../../shared/runs/queries";
import { RunControls } from "../../../../shared/runs/RunControls";
import { ReadNotes, StatusBadge } from "../../../../shared/runs/status";
import { NamedValues, Outputs } from "../../../../shared/values/Outputs";
import { Faults } from "../../../../shared/workflow/StepLinks";
import { Collapsible } from "../../../../ui/Collapsible";
import { Loaded } from "../../../../ui/States";
import { FixButton } from "../../editing/FixButton";
import { Versions, type VersionsProps } from "../publish/publication";
import { RunForm } from "./RunForm";

const POLL_MS = { running: 400, resting: 2000 };

export function RunPanel() {
  return <Versions>{(published) => <Runs {...published} />}</Versions>;
}

function Runs(published: VersionsProps) {
  const [started, setStarted] = useState<string>();
  const query = apiQuery<RunList>(`/workflows/${published.workflowId}/runs`);
  const list = useQuery({
    ...query,
    refetchInterval({ state }) {
      const runs = state.data?.runs ?? [];
      return runs.some(({ status }) => status === "running") ? POLL_MS.running : runs.some(isActive) && POLL_MS.resting;
    },
  });
  useDidUpdate(() => void refresh(query), [started]);

  return (
    <Stack>
      <RequireRole from="builder" to="start a run">
        <RunForm {...published} onStarted={setStarted} />
      </RequireRole>
      <Divider />
      <Title order={2} fz={14}>
        Runs
      </Title>
      <Loaded from={list}>
        {({ runs }) =>
          runs.length === 0
            ? "No runs yet. Each one will show here, with its result."
            : runs.map((run) => (
                <Collapsible
                  key={run.run_id}
                  open={run.run_id === started}
                  label={
                    <>
                      <StatusBadge status={run.status} /> {describeRun(run)}
                    </>
                  }
                >
                  <RunResult run={run} onChange={() => refresh(query)} />
                </Collapsible>
              ))
        }
      </Loaded>
    </Stack>
  );
}

function RunResult({ run, onChange }: { run: Run; onChange: () => void }) {
  const waiting = useQuery(inboxQuery).data?.items.filter(({ run_id }) => run_id === run.run_id);
  return (
    <>
      {run.fault && <Faults faults={[run.fault]} />}
      {run.status === "failed" && <FixButton runId={run.run_id} />}
      {waiting?.map((item) => (
        <InboxCard key={inboxKey(item)} item={item} onAnswered={onChange} />
      ))}
      <Outputs outputs={run.outputs} />
      <ReadNotes notes={run.notes} />
      <Collapsible label="Input">
        <NamedValues values={run.inputs} />
      </Collapsible>
      <RunControls run={run} onChange={onChange}>
        <SaveAsExample run={run} />
        <Button
          component={Link}
          href={`/runs/${run.run_id}`}
          size="xs"
          variant="subtle"
          leftSection={<ListTree size={14} />}
        >
          Timeline
        </Button>
      </RunControls>
    </>
  );
}
