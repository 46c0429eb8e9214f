import { ActionIcon, Badge, Button, Group, Menu, Text, TextInput } from "@mantine/core";
import { Copy, Ellipsis, Pencil, Trash2, Workflow } from "lucide-react";
import { type SyntheticEvent, useState } from "react";
import { Link } from "wouter";
import { get, post, put, remove } from "../../api/http";
import { useAction } from "../../api/query";
import type { WorkflowChange, WorkflowSummary } from "../../contract";
import { useHasRole } from "../../shared/auth/user";
import { PHASES } from "../../shared/workflow/Phases";
import { Confirm } from "../../ui/Dialog";
import { count, formatTime } from "../../ui/format";
import { RowLabel } from "../../ui/RowLabel";
import { ErrorMessage } from "../../ui/States";

interface Props {
  workflow: WorkflowSummary;
  onChange: (done: string, change: WorkflowChange) => void;
}

export const restore = (id: string) => post<WorkflowChange>(`/workflows/${id}/restore`);

export function WorkflowRow({ workflow, onChange }: Props) {
  const [renaming, setRenaming] = useState(false);
  const mutation = useAction();
  const { steps, live_version, removed_at } = workflow;
  const label = (
    <RowLabel icon={Workflow} title={workflow.title}>
      {steps ? count(steps, "step") : "Not built yet"} · {removed_at && "removed "}
      {formatTime(removed_at ?? workflow.updated_at)}
    </RowLabel>
  );
  if (renaming) return <Rename workflow={workflow} onChange={onChange} onClose={() => setRenaming(false)} />;
  return (
    <div className="row workflow-row">
      {removed_at ? (
        <>
          {label}
          <Removed workflow={workflow} onChange={onChange} run={mutation.run} />
        </>
      ) : (
        <>
          <Link href={`/sessions/${workflow.session_id}`} className="workflow-link">
            {label}
            {live_version === null ? (
              <Badge color="gray">Draft · {PHASES[workflow.phase]}</Badge>
            ) : (
              <Badge color="teal">Version {live_version} is live</Badge>
            )}
          </Link>
          <Manage workflow={workflow} onChange={onChange} run={mutation.run} onRename={() => setRenaming(true)} />
        </>
      )}
      <ErrorMessage>{mutation.error}</ErrorMessage>
    </div>
  );
}

type ActionProps = Props & { run: (work: () => Promise<unknown>) => void };

function Manage({ workflow, onChange, run, onRename }: ActionProps & { onRename: () => void }) {
  const [inUse, setInUse] = useState<WorkflowSummary>();
  const mayChange = useHasRole(workflow.live_version === null ? "builder" : "publisher");
  if (!useHasRole("builder")) return null;
  const path = `/workflows/${workflow.id}`;
  const duplicate = async () => onChange("Made", await post(`${path}/duplicate`));
  const removeNow = async () => onChange("Removed", await remove(path));

  /** Fetches the workflow first, because it may have been published or started since the list was loaded. */
  async function removeOrAsk() {
    const now = await get<WorkflowSummary>(path);
    if (now.live_version === null && now.unfinished_runs === 0) await removeNow();
    else setInUse(now);
  }

  return (
    <>
      <Menu position="bottom-end" shadow="md" returnFocus={false}>
        <Menu.Target>
          <ActionIcon variant="subtle" color="gray" aria-label={`Actions for ${workflow.title}`}>
            <Ellipsis size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          {mayChange && (
            <Menu.Item leftSection={<Pencil size={14} />} onClick={onRename}>
              Rename
            </Menu.Item>
          )}
          <Menu.Item leftSection={<Copy size={14} />} disabled={!workflow.steps} onClick={() => run(duplicate)}>
            Duplicate
          </Menu.Item>
          {mayChange && (
            <Menu.Item leftSection={<Trash2 size={14} />} onClick={() => run(removeOrAsk)}>
              Remove
            </Menu.Item>
          )}
        </Menu.Dropdown>
      </Menu>
      {inUse && (
        <Confirm
          title={`Remove “${inUse.title}”?`}
          label="Remove"
          danger
          work={removeNow}
          onClose={() => setInUse(undefined)}
        >
          {inUse.live_version !== null && (
            <Text size="sm">
              Version {inUse.live_version} is live. Its addresses{inUse.scheduled && " and its schedule"} will stop,
              until you restore it.
            </Text>
          )}
          {inUse.unfinished_runs > 0 && (
            <Text size="sm">{count(inUse.unfinished_runs, "unfinished run")} will be cancelled.</Text>
          )}
        </Confirm>
      )}
    </>
  );
}

function Removed({ workflow: { id, title }, onChange, run }: ActionProps) {
  const [erasing, setErasing] = useState(false);
  const [builds, isAdmin] = [useHasRole("builder"), useHasRole("admin")];
  return (
    <Group gap={6}>
      {builds && (
        <Button size="xs" variant="default" onClick={() => run(async () => onChange("Restored", await restore(id)))}>
          Restore
        </Button>
      )}
      {isAdmin && (
        <Button size="xs" variant="default" onClick={() => setErasing(true)}>
          Erase…
        </Button>
      )}
      {erasing && (
        <Confirm
          title={`Erase “${title}”?`}
          label="Erase for good"
          danger
          work={async () => onChange("Erased", await post(`/workflows/${id}/erase`))}
          onClose={() => setErasing(false)}
        >
          <Text size="sm">
            Its versions, conversations, runs, files and keys are deleted. This cannot be undone. The audit log keeps
            its entries.
          </Text>
        </Confirm>
      )}
    </Group>
  );
}

function Rename({ workflow, onChange, onClose }: Props & { onClose: () => void }) {
  const [title, setTitle] = useState(workflow.title);
  const mutation = useAction();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    mutation.run(async () => {
      if (title !== workflow.title) onChange("Renamed it to", await put(`/workflows/${workflow.id}/title`, { title }));
      onClose();
    });
  }

  return (
    <form className="row rename" onSubmit={submit} onKeyDown={(event) => event.key === "Escape" && onClose()}>
      <TextInput
        aria-label="Title"
        flex={1}
        autoFocus
        onFocus={(event) => event.target.select()}
        value={title}
        error={mutation.error}
        onChange={(event) => setTitle(event.target.value)}
      />
      <Button type="submit" loading={mutation.isPending}>
        Save
      </Button>
      <Button variant="default" onClick={onClose}>
        Cancel
      </Button>
    </form>
  );
}
