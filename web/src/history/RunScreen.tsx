import { Anchor, Button, Group, Stack, Text, Title } from "@mantine/core";
import { MessagesSquare } from "lucide-react";
import { useEffect } from "react";
import { Link } from "wouter";
import { useFetched, usePolling } from "../api/hooks";
import type { RunDetail, WorkflowSummary } from "../contract";
import { KeepAsExample } from "../examples/KeepAsExample";
import { inbox } from "../inbox/store";
import { keyOf, Waiting } from "../inbox/Waiting";
import { Notes } from "../runs/Notes";
import { RunControls } from "../runs/RunControls";
import { StatusBadge } from "../runs/StatusBadge";
import { Fold } from "../ui/Fold";
import { Page } from "../ui/Page";
import { Loaded, Missing, Problem } from "../ui/States";
import { count, moment } from "../ui/words";
import { NamedValues } from "../values/NamedValues";
import { Outputs } from "../values/Outputs";
import { DeleteRun } from "./DeleteRun";
import { FixThis } from "./FixThis";
import { Timeline, tokensOf } from "./Timeline";
import { aboutRun, isLive, placeOf } from "./words";

const POLL_MS = { running: 500, resting: 2000 };

export function RunScreen({ id }: { id: string }) {
  const detail = useFetched<RunDetail>(`/runs/${id}?whole=0`);
  const run = detail.data?.run;
  const workflow = useFetched<WorkflowSummary>(run?.workflow_id ? `/workflows/${run.workflow_id}` : null).data;
  const title = `${workflow?.title ?? run?.workflow_name}${workflow?.removed_at ? " (removed)" : ""}`;
  const over = detail.missing || (run && !isLive(run));
  usePolling(detail.reload, over ? null : run?.status === "running" ? POLL_MS.running : POLL_MS.resting);
  useEffect(() => {
    inbox.reload();
  }, [run?.status]);

  return (
    <Page title={run ? `A run of ${title}` : "Run"}>
      {detail.missing ? (
        <Missing>There is no run at this address. It may have been deleted, or removed as old.</Missing>
      ) : (
        <Loaded from={detail}>
          {(data) => <Run {...data} title={title} session={workflow?.session_id} onChange={detail.reload} />}
        </Loaded>
      )}
    </Page>
  );
}

interface Props extends RunDetail {
  title: string;
  /** The conversation of its workflow. */
  session?: string | null;
  onChange: () => void;
}

function Run({ run, steps, titles, title, session, onChange }: Props) {
  const waiting = inbox.use().data?.items.filter(({ run_id }) => run_id === run.run_id);
  const tokens = steps.reduce((sum, record) => sum + tokensOf(record), 0);
  const { fault } = run;
  return (
    <Stack>
      <div>
        <Group gap="4px 12px" mb={4}>
          <Title size="h2" className="prose">
            {title}
          </Title>
          <span role="status">
            <StatusBadge status={run.status} />
          </span>
        </Group>
        <Text size="sm" c="dimmed">
          {aboutRun(run)}
          {run.rerun_of && (
            <>
              {" "}
              of{" "}
              <Anchor component={Link} href={`/runs/${run.rerun_of}`} inherit underline="always">
                an earlier run
              </Anchor>
            </>
          )}
          {tokens > 0 && ` · ${count(tokens, "token")}`}
          {run.wake_at && ` · goes on by itself ${moment(run.wake_at)}`}
        </Text>
      </div>
      {fault && !waiting?.length && (
        <Problem>
          {fault.step && `${placeOf({ step: fault.step, path: [] }, titles[fault.step])}: `}
          {fault.message}
        </Problem>
      )}
      <RunControls run={run} onChange={onChange}>
        {session && <FixThis run={run} sessionId={session} />}
        <KeepAsExample run={run} />
        {session && (
          <Button
            component={Link}
            href={`/sessions/${session}`}
            size="xs"
            variant="subtle"
            leftSection={<MessagesSquare size={14} />}
          >
            Open the workflow
          </Button>
        )}
        <DeleteRun run={run} />
      </RunControls>
      {waiting?.map((item) => (
        <Waiting key={keyOf(item)} item={item} onAnswered={onChange} />
      ))}
      <Stack className="surface" p="md" gap="sm" role="group" aria-label="Result">
        <Outputs outputs={run.outputs} />
        <Notes notes={run.notes} />
        <Fold label="Input" open={run.status === "failed"}>
          <NamedValues values={run.inputs} />
        </Fold>
      </Stack>
      <Title order={2} size="h5">
        Timeline
      </Title>
      <Timeline run={run} records={steps} titles={titles} />
    </Stack>
  );
}
