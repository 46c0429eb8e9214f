import { ActionIcon, Badge, Button, Group, Menu, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { BookmarkPlus, Check, Download, Ellipsis, History, Play } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { WorkflowSummary } from "../../contract";
import { useHasRole } from "../../shared/auth/user";
import { useLatestCard } from "../../shared/session/cards";
import { useSession } from "../../shared/session/store";
import { openPanel } from "../../shared/session/view";
import { Phases } from "../../shared/workflow/Phases";
import { Navigation } from "../../ui/Navigation";
import { HomeLink, SchemeToggle } from "../../ui/Page";
import { ExportMenu } from "./ExportMenu";
import { PlannerBadge } from "./PlannerBadge";
import { ExportSessionDialog, SaveTemplate } from "./SessionDialogs";
import { PaneSwitch } from "./SessionLayout";

export function TopBar({ summary }: { summary?: WorkflowSummary }) {
  const phase = useSession((state) => state.session?.phase);
  const offline = useSession((state) => state.connection === "offline" || state.unavailable !== null);
  const own = useSession(({ canvas }) => canvas?.draft.title || canvas?.ghost?.title || "New workflow");
  const title = summary?.renamed || summary?.steps ? summary.title : own;
  const published = useLatestCard("publish");
  const isChat = useSession(({ canvas, past }) => !past && Boolean(canvas?.draft.chat));
  useDocumentTitle(`${title} · Sayflow`);

  return (
    <header className="top-bar builder-bar">
      <Group gap={10} wrap="nowrap" miw={0}>
        <HomeLink />
        <Title fz={15} lineClamp={1} title={title}>
          {title}
        </Title>
      </Group>
      <Phases current={phase} />
      <Group gap={6} wrap="nowrap" className="builder-status">
        {offline ? <Badge color="yellow">Reconnecting…</Badge> : <PlannerBadge />}
      </Group>
      <Group gap={2} wrap="nowrap" className="builder-tools">
        {isChat && (
          <Button size="xs" variant="light" mr={4} aria-label="Try the chat" onClick={() => openPanel("chat")}>
            Try
          </Button>
        )}
        {published && !isChat && (
          <Button size="xs" variant="light" mr={4} leftSection={<Play size={13} />} onClick={() => openPanel("run")}>
            Run
          </Button>
        )}
        <ExportMenu />
        <PastLink />
        <MoreMenu />
      </Group>
      <Group gap={2} wrap="nowrap" className="builder-places">
        <Navigation compact />
        <SchemeToggle />
      </Group>
      <PaneSwitch />
    </header>
  );
}

function MoreMenu() {
  const session = useSession((state) => state.session);
  const built = useSession((state) => Boolean(state.canvas?.draft.steps.length));
  const hash = useSession((state) => state.canvas?.hash);
  const [exporting, setExporting] = useState(false);
  const [saving, setSaving] = useState(false);
  const [savedHash, setSavedHash] = useState<string>();
  const builds = useHasRole("builder");
  const saved = savedHash === hash;
  return (
    <Menu position="bottom-end" shadow="md">
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" size="lg" aria-label="More">
          <Ellipsis size={18} />
        </ActionIcon>
      </Menu.Target>
      {saving && <SaveTemplate onSaved={() => setSavedHash(hash)} onClose={() => setSaving(false)} />}
      {exporting && session && <ExportSessionDialog sessionId={session.id} onClose={() => setExporting(false)} />}
      <Menu.Dropdown>
        {built && builds && (
          <Menu.Item
            leftSection={saved ? <Check size={15} /> : <BookmarkPlus size={15} />}
            onClick={() => setSaving(true)}
          >
            {saved ? "Saved as a template; save again" : "Save as a template"}
          </Menu.Item>
        )}
        {session && (
          <Menu.Item leftSection={<Download size={15} />} onClick={() => setExporting(true)}>
            Export this session…
          </Menu.Item>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}

function PastLink() {
  const id = useSession((state) => state.id);
  const label = "Look back";
  return (
    <ActionIcon
      component={Link}
      href={`/sessions/${id}/past`}
      variant="subtle"
      color="gray"
      size="lg"
      title={label}
      aria-label={label}
    >
      <History size={17} />
    </ActionIcon>
  );
}
