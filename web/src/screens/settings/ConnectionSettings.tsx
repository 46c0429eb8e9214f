import { Badge, Button, Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Database, Globe, Mail, Pencil, Plug, Trash2 } from "lucide-react";
import { useState } from "react";
import { post, remove } from "../../api/http";
import { useAction } from "../../api/query";
import type { ConnectionInfo } from "../../contract";
import { AddConnection } from "../../shared/resources/AddConnection";
import { AuditSwitch } from "../../shared/resources/AuditSwitch";
import { connectionPath, connectionsQuery, refreshResources } from "../../shared/resources/queries";
import { UsedBy } from "../../shared/resources/UsedBy";
import { Collapsible } from "../../ui/Collapsible";
import { Confirm, Dialog } from "../../ui/Dialog";
import { formatTime } from "../../ui/format";
import { IconButton } from "../../ui/IconButton";
import { RowLabel } from "../../ui/RowLabel";
import { ErrorMessage, Loaded } from "../../ui/States";

const ICONS = { http: Globe, smtp: Mail, sql: Database, mcp: Plug };

export function ConnectionSettings() {
  const [editing, setEditing] = useState<{ name?: string }>();
  const close = () => setEditing(undefined);
  return (
    <Loaded from={useQuery(connectionsQuery)}>
      {(list) => (
        <Stack>
          <Text size="sm" c="dimmed">
            Web services, mail, databases and MCP servers, which workflows use by name. A key is sent only to its own
            connection.
          </Text>
          {list.connections.length > 0 && (
            <div className="surface rows">
              {list.connections.map((each) => (
                <Row key={each.name} info={each} onEdit={() => setEditing({ name: each.name })} />
              ))}
            </div>
          )}
          <Button variant="default" w="fit-content" onClick={() => setEditing({})}>
            Add a connection
          </Button>
          {editing && (
            <Dialog title={editing.name ? `Change ${editing.name}` : "Add a connection"} onClose={close}>
              <AddConnection name={editing.name} onSaved={close} />
            </Dialog>
          )}
        </Stack>
      )}
    </Loaded>
  );
}

function Row({ info, onEdit }: { info: ConnectionInfo; onEdit: () => void }) {
  const { name, settings, test, problem } = info;
  const [removing, setRemoving] = useState(false);
  const testing = useAction();
  const isProgram = settings.kind === "mcp" && !settings.url;
  return (
    <Stack gap={8} px={14} py={12} data-connection={name}>
      <Group gap={12}>
        <Group gap={12} wrap="nowrap" flex="1 1 260px" miw={0}>
          <RowLabel icon={ICONS[info.kind]} title={name}>
            {addressOf(settings)}
          </RowLabel>
          <Badge color={problem ? "yellow" : "teal"}>{problem ? "Not ready" : "Ready"}</Badge>
        </Group>
        <Group gap={8}>
          <AuditSwitch kind="connection" name={name} audited={info.audited} onChanged={refreshResources} />
          <Button
            size="xs"
            variant="default"
            aria-label={`Test ${name}`}
            loading={testing.isPending}
            onClick={() => testing.run(() => post(`${connectionPath(name)}/test`).then(refreshResources))}
          >
            Test
          </Button>
          <IconButton icon={Pencil} label={`Change ${name}`} disabled={isProgram} onClick={onEdit} />
          <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setRemoving(true)} />
        </Group>
      </Group>
      <Text size="xs" c={problem ? "var(--warn)" : "dimmed"} role="status" className="prose">
        {problem ?? test?.message} {test && `Tested ${formatTime(test.at)}.`}
      </Text>
      {info.description.includes("\n") && (
        <Collapsible label="What it offers">
          <Text size="xs" className="prose">
            {info.description}
          </Text>
        </Collapsible>
      )}
      <ErrorMessage>{testing.error}</ErrorMessage>
      {removing && (
        <Confirm
          title={`Remove ${name}?`}
          label="Remove"
          danger
          work={() => remove(connectionPath(name)).then(refreshResources)}
          onClose={() => setRemoving(false)}
        >
          Its key is deleted too.
          <UsedBy kind="connection" name={name} />
        </Confirm>
      )}
    </Stack>
  );
}

function addressOf(settings: ConnectionInfo["settings"]) {
  if (settings.kind === "http") return settings.base_url;
  if (settings.kind === "smtp") return `${settings.host}:${settings.port} · from ${settings.sender}`;
  if (settings.kind === "sql") return `${settings.allow_changes ? "May be changed" : "Read-only"} · ${settings.url}`;
  return settings.url ?? settings.command.join(" ");
}
