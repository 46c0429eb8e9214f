import { ActionIcon, Badge, Button, Group, Menu, SegmentedControl, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { BookmarkPlus, Check, Download, Ellipsis, Play } from "lucide-react";
import { useState } from "react";
import { PlannerBadge } from "../models/PlannerBadge";
import { useNewest } from "../session/cards";
import { useSession } from "../session/store";
import { SaveTemplate } from "../templates/SaveTemplate";
import { Navigation } from "../ui/Navigation";
import { HomeLink, SchemeToggle } from "../ui/Page";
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
        <PlannerBadge />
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
        <Navigation compact />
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
  const hash = useSession((state) => state.canvas?.hash);
  const [saving, setSaving] = useState(false);
  const [savedHash, setSavedHash] = useState<string>();
  const saved = savedHash === hash;
  return (
    <Menu position="bottom-end" shadow="md">
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" size="lg" aria-label="More">
          <Ellipsis size={18} />
        </ActionIcon>
      </Menu.Target>
      {saving && <SaveTemplate onSaved={() => setSavedHash(hash)} onClose={() => setSaving(false)} />}
      <Menu.Dropdown>
        {built && (
          <Menu.Item
            leftSection={saved ? <Check size={15} /> : <BookmarkPlus size={15} />}
            onClick={() => setSaving(true)}
          >
            {saved ? "Saved as a template; save again" : "Save as a template"}
          </Menu.Item>
        )}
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
      </Menu.Dropdown>
    </Menu>
  );
}
