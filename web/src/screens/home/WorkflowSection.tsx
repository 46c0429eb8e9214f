import { Alert, Button, Group, NativeSelect, Stack, TextInput, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Search, Workflow } from "lucide-react";
import { useState } from "react";
import { apiQuery, refresh, useAction } from "../../api/query";
import type { WorkflowChange, WorkflowList } from "../../contract";
import { Collapsible } from "../../ui/Collapsible";
import { Empty, ErrorMessage, Loaded } from "../../ui/States";
import { matching, SORTS, type Sort } from "./search";
import { restore, WorkflowRow } from "./WorkflowRow";

const PAGE = 20;
const GROUP = "workflows";
const listQuery = (path: string) => ({ ...apiQuery<WorkflowList>(path, GROUP), refetchOnWindowFocus: true });

export function WorkflowSection() {
  const [last, setLast] = useState<{ done: string; change: WorkflowChange }>();
  const list = useQuery(listQuery("/workflows"));
  const removed = useQuery(listQuery("/workflows?removed=1"));
  const [search, setSearch] = useState("");
  const [sort, setSort] = useState<Sort>("Last changed");
  function onChange(done: string, change: WorkflowChange) {
    setLast({ done, change });
    refresh({ queryKey: [GROUP] });
  }
  const found = matching(list.data?.workflows ?? [], search, sort);
  const foundRemoved = matching(removed.data?.workflows ?? [], search, sort);

  return (
    <Stack component="section" gap="sm" aria-label="Your workflows">
      <Group gap="xs">
        <Title order={2} size="h5" flex="100 1 140px">
          Your workflows
        </Title>
        {(search || found.length > 0) && (
          <>
            <TextInput
              type="search"
              aria-label="Search workflows"
              placeholder="Search"
              flex="1 1 180px"
              leftSection={<Search size={14} />}
              value={search}
              onChange={(event) => setSearch(event.target.value)}
            />
            <NativeSelect
              aria-label="Sort by"
              data={Object.keys(SORTS)}
              value={sort}
              onChange={(event) => setSort(event.target.value as Sort)}
            />
          </>
        )}
      </Group>
      <Loaded from={list}>
        {() => (
          <div className="surface rows">
            <Rows key={search + sort} workflows={found} onChange={onChange} />
            {found.length === 0 && (
              <Empty icon={Workflow} title={search ? "No workflow matches" : "Nothing here yet"}>
                {search ? "Titles, names and goals are searched." : "Whatever you start is saved here as you go."}
              </Empty>
            )}
          </div>
        )}
      </Loaded>
      {foundRemoved.length > 0 && (
        <Collapsible label={`Removed (${foundRemoved.length})`}>
          <div className="surface rows">
            <Rows workflows={foundRemoved} onChange={onChange} />
          </div>
        </Collapsible>
      )}
      {last && <Outcome key={last.done} {...last} onChange={onChange} onClose={() => setLast(undefined)} />}
    </Stack>
  );
}

type OnChange = (done: string, change: WorkflowChange) => void;

function Rows({ workflows, onChange }: WorkflowList & { onChange: OnChange }) {
  const [shown, setShown] = useState(PAGE);
  return (
    <>
      {workflows.slice(0, shown).map((workflow) => (
        <WorkflowRow key={workflow.id} workflow={workflow} onChange={onChange} />
      ))}
      {workflows.length > shown && (
        <Button variant="subtle" fullWidth radius={0} onClick={() => setShown(shown * 3)}>
          Show more ({(workflows.length - shown).toLocaleString("en")} left)
        </Button>
      )}
    </>
  );
}

interface OutcomeProps {
  done: string;
  change: WorkflowChange;
  onChange: OnChange;
  onClose: () => void;
}

function Outcome({ done, change: { workflow, notes }, onChange, onClose }: OutcomeProps) {
  const mutation = useAction();
  const undo = async () => onChange("Restored", await restore(workflow.id));
  return (
    <Alert role="status" className="surface outcome" p="sm" withCloseButton closeButtonLabel="Close" onClose={onClose}>
      <Group justify="space-between" gap="sm" wrap="nowrap">
        <span className="prose">{[`${done} “${workflow.title}”.`, ...notes].join(" ")}</span>
        {done === "Removed" && (
          <Button
            size="compact-sm"
            flex="none"
            autoFocus
            loading={mutation.isPending}
            onClick={() => mutation.run(undo)}
          >
            Undo
          </Button>
        )}
      </Group>
      <ErrorMessage>{mutation.error}</ErrorMessage>
    </Alert>
  );
}
