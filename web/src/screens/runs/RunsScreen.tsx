import { Button, Group, NativeSelect, Stack, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Activity } from "lucide-react";
import { Link, useSearchParams } from "wouter";
import { apiQuery } from "../../api/query";
import type { RunList } from "../../contract";
import { describeRun } from "../../shared/runs/describe";
import { useWorkflows } from "../../shared/runs/queries";
import { StatusBadge } from "../../shared/runs/status";
import { Page } from "../../ui/Page";
import { Pager } from "../../ui/Pager";
import { RowLabel } from "../../ui/RowLabel";
import { Empty, Loaded, WorkflowsLink } from "../../ui/States";

const POLL_MS = 3000;
const STATUSES = [
  { value: "", label: "Any status" },
  { value: "running,waiting,paused", label: "Under way" },
  { value: "needs_reconciliation", label: "Needs your decision" },
  { value: "succeeded", label: "Succeeded" },
  { value: "partial_succeeded", label: "Partly succeeded" },
  { value: "failed", label: "Failed" },
  { value: "cancelled", label: "Cancelled" },
];

/** Lists runs. The filters are in the URL, so that bookmarks and the back button work. */
export function RunsScreen() {
  const [query, setQuery] = useSearchParams();
  const { workflows, titleOf } = useWorkflows();
  const list = useQuery({ ...apiQuery<RunList>(`/runs?${query}`), refetchInterval: POLL_MS });

  function show(name: string, value: string) {
    const wanted = Object.entries({ ...Object.fromEntries(query), before: "", [name]: value });
    setQuery(wanted.filter(([, given]) => given));
  }

  return (
    <Page title="Runs">
      <Stack>
        <Group gap="xs">
          <Title size="h2" flex="100 1 200px">
            Runs
          </Title>
          <NativeSelect
            aria-label="Workflow"
            flex="1 1 170px"
            data={[
              { value: "", label: "All workflows" },
              ...workflows.map(({ id, title, name }) => ({ value: id, label: title || name })),
            ]}
            value={query.get("workflow") ?? ""}
            onChange={(event) => show("workflow", event.target.value)}
          />
          <NativeSelect
            aria-label="Status"
            flex="1 1 170px"
            data={STATUSES}
            value={query.get("status") ?? ""}
            onChange={(event) => show("status", event.target.value)}
          />
        </Group>
        <Loaded from={list}>
          {({ runs, next }) => (
            <>
              <div className="surface rows">
                {runs.map((run) => (
                  <Link key={run.run_id} href={`/runs/${run.run_id}`} className="row pressable">
                    <RowLabel icon={Activity} title={titleOf(run)}>
                      {describeRun(run)}
                      {run.fault && ` · ${run.fault.message}`}
                    </RowLabel>
                    <StatusBadge status={run.status} />
                  </Link>
                ))}
                {runs.length === 0 &&
                  (query.size > 0 ? (
                    <Empty
                      icon={Activity}
                      title="No run matches"
                      action={
                        <Button variant="default" onClick={() => setQuery([])}>
                          Show all runs
                        </Button>
                      }
                    >
                      Try another workflow or status.
                    </Empty>
                  ) : (
                    <Empty icon={Activity} title="No runs yet" action={<WorkflowsLink />}>
                      Open a workflow and run it. Runs from the command line and the API show here too; tests stay in
                      their conversation.
                    </Empty>
                  ))}
              </div>
              <Pager at={query.get("before") ?? ""} next={next} onGo={(before) => show("before", before)} />
            </>
          )}
        </Loaded>
      </Stack>
    </Page>
  );
}
