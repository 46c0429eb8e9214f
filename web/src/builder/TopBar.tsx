import { ActionIcon, Badge, Button, Group, Menu, SegmentedControl, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { Download, Ellipsis, Play, Settings } from "lucide-react";
import { Link } from "wouter";
import { useFetched } from "../api/hooks";
import type { WorkspaceInfo } from "../contract";
import { useNewest } from "../session/cards";
import { useSession } from "../session/store";
import { HomeLink, SchemeToggle } from "../ui/Page";
import { plannerName } from "../ui/words";
import { Phases } from "./Phases";
import { openPanel, showPane, useView } from "./view";

const CONNECTIONS = {
  connecting: { label: "Connecting…", color: "gray" },
  online: { label: "Connected", color: "teal" },
  offline: { label: "Reconnecting…", color: "yellow" },
};
const PANES = [
  { value: "chat", label: "Chat" },
  { value: "canvas", label: "Canvas" },
];

export function TopBar() {
  const phase = useSession((state) => state.session?.phase);
  const connection = useSession((state) => state.connection);
  const title = useSession(({ canvas }) => canvas?.draft.title || canvas?.ghost?.title || "New workflow");
  const planner = useFetched<WorkspaceInfo>("/workspace", connection === "online").data?.planner;
  const published = useNewest("publish");
  const pane = useView((view) => view.pane);
  useDocumentTitle(`${title} · Sayflow`);

  return (
    <header className="top-bar builder-bar">
      <Group gap={10} wrap="nowrap" miw={0}>
        <HomeLink />
        <Title fz={15} lineClamp={1}>
          {title}
        </Title>
      </Group>
      <Phases current={phase} />
      <Group gap={6} wrap="nowrap" className="builder-status">
        {planner && <Badge color="gray">{plannerName(planner)}</Badge>}
        <Badge role="status" color={CONNECTIONS[connection].color}>
          {CONNECTIONS[connection].label}
        </Badge>
      </Group>
      <Group gap={2} wrap="nowrap" className="builder-tools">
        {published && (
          <Button size="xs" variant="light" mr={4} leftSection={<Play size={13} />} onClick={() => openPanel("run")}>
            Run
          </Button>
        )}
        <SchemeToggle />
        <More />
      </Group>
      <SegmentedControl
        className="builder-panes"
        size="xs"
        data={PANES}
        value={pane}
        onChange={(value) => showPane(value as typeof pane)}
      />
    </header>
  );
}

function More() {
  const session = useSession((state) => state.session);
  const built = useSession((state) => Boolean(state.canvas?.draft.steps.length));
  return (
    <Menu position="bottom-end" shadow="md">
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" size="lg" aria-label="More">
          <Ellipsis size={18} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {built && (
          <Menu.Item
            component="a"
            download
            href={`/api/workflows/${session?.workflow_id}/file`}
            leftSection={<Download size={15} />}
          >
            Download the workflow file
          </Menu.Item>
        )}
        {session && (
          <Menu.Item
            component="a"
            download
            href={`/api/sessions/${session.id}/recording`}
            leftSection={<Download size={15} />}
          >
            Download the recording (holds your data)
          </Menu.Item>
        )}
        <Menu.Item component={Link} href="/settings" leftSection={<Settings size={15} />}>
          Settings
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
