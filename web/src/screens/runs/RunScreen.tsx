import { Anchor, Button, Group, Stack, Text, Title } from "@mantine/core";
import { useDidUpdate } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { MessagesSquare } from "lucide-react";
import { Link } from "wouter";
import { isNotFound } from "../../api/http";
import { apiQuery, refresh } from "../../api/query";
import type { RunDetail, WorkflowSummary } from "../../contract";
import { SaveAsExample } from "../../shared/examples/SaveAsExample";
import { describeRun, isActive, stepLabel } from "../../shared/runs/describe";
import { InboxCard, inboxKey } from "../../shared/runs/InboxCard";
import { inboxQuery, refreshInbox } from "../../shared/runs/queries";
import { RunControls } from "../../shared/runs/RunControls";
import { ReadNotes, StatusBadge } from "../../shared/runs/status";
import { NamedValues, Outputs } from "../../shared/values/Outputs";
import { Collapsible } from "../../ui/Collapsible";
import { count, formatTime } from "../../ui/format";
import { Page } from "../../ui/Page";
import { ErrorMessage, Loaded, NotFound } from "../../ui/States";
import { DeleteRun, FixRunButton } from "./RunActions";
import { Timeline, tokensOf } from "./Timeline";

const POLL_MS = { running: 500, resting: 2000 };

export function RunScreen({ id }: { id: string }) {
  const query = apiQuery<RunDetail>(`/runs/${id}?whole=0`);
  const detail = useQuery({
    ...query,
    refetchInterval({ state: { data, error } }) {
      if (isNotFound(error) || (data && !isActive(data.run))) return false;
      return data?.run.status === "running" ? POLL_MS.running : POLL_MS.resting;
    },
  });
  const missing = isNotFound(detail.error);
  const run = missing ? undefined : detail.data?.run;
  const workflow = useQuery(apiQuery<WorkflowSummary>(run?.workflow_id ? `/workflows/${run.workflow_id}` : null)).data;
  const title = `${workflow?.title ?? run?.workflow_name}${workflow?.removed_at ? " (removed)" : ""}`;
  useDidUpdate(() => void refreshInbox(), [run?.status]);

  return (
    <Page title={run ? `A run of ${title}` : "Run"}>
      {missing ? (
        <NotFound>There is no run at this address. It may have been deleted, or removed as old.</NotFound>
      ) : (
        <Loaded from={detail}>
          {(data) => <Run {...data} title={title} session={workflow?.session_id} onChange={() => refresh(query)} />}
        </Loaded>
      )}
    </Page>
  );
}

interface Props extends RunDetail {
  title: string;
  /** The id of the workflow's session. */
  session?: string | null;
  onChange: () => void;
}

function Run({ run, steps, titles, title, session, onChange }: Props) {
  const waiting = useQuery(inboxQuery).data?.items.filter(({ run_id }) => run_id === run.run_id);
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
          {describeRun(run)}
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
          {run.wake_at && ` · goes on by itself ${formatTime(run.wake_at)}`}
        </Text>
      </div>
      {fault && !waiting?.length && (
        <ErrorMessage>
          {fault.step && `${stepLabel({ step: fault.step, path: [] }, titles[fault.step])}: `}
          {fault.message}
        </ErrorMessage>
      )}
      <RunControls run={run} onChange={onChange}>
        {session && <FixRunButton run={run} sessionId={session} />}
        <SaveAsExample run={run} />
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
        <InboxCard key={inboxKey(item)} item={item} onAnswered={onChange} />
      ))}
      <Stack className="surface" p="md" gap="sm" role="group" aria-label="Result">
        <Outputs outputs={run.outputs} />
        <ReadNotes notes={run.notes} />
        <Collapsible label="Input" open={run.status === "failed"}>
          <NamedValues values={run.inputs} />
        </Collapsible>
      </Stack>
      <Title order={2} size="h5">
        Timeline
      </Title>
      <Timeline run={run} records={steps} titles={titles} />
    </Stack>
  );
}
