import { Badge, Box, Button, Group, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Download, ScrollText } from "lucide-react";
import { useState } from "react";
import { apiUrl } from "../../api/http";
import { apiQuery } from "../../api/query";
import type { AuditEntry, AuditPage } from "../../contract";
import { actorName, RequireRole } from "../../shared/auth/user";
import { capitalise, formatTime } from "../../ui/format";
import { Page } from "../../ui/Page";
import { Pager } from "../../ui/Pager";
import { Empty, Loaded } from "../../ui/States";

const COLORS: Partial<Record<AuditEntry["kind"], string>> = { waiver: "yellow", publish: "teal" };

export function AuditScreen() {
  return (
    <Page title="Audit log">
      <RequireRole from="admin" to="read the audit log">
        <Log />
      </RequireRole>
    </Page>
  );
}

function Log() {
  const [before, setBefore] = useState("");
  return (
    <Stack gap="lg">
      <Group justify="space-between">
        <Title size="h2">Audit log</Title>
        <Button
          component="a"
          download
          href={apiUrl("/audit/export")}
          variant="default"
          leftSection={<Download size={15} />}
        >
          Export as CSV
        </Button>
      </Group>
      <Loaded from={useQuery(apiQuery<AuditPage>(`/audit?before=${before || 0}`))}>
        {({ entries, next }) => (
          <>
            <div className="surface">
              {entries.length > 0 ? (
                <Entries entries={entries} />
              ) : (
                <Empty icon={ScrollText} title="Nothing yet">
                  Approvals, reverts, waivers, publishes and changes to secrets, roles and policy are listed here.
                </Empty>
              )}
            </div>
            <Pager at={before} next={next} onGo={setBefore} />
          </>
        )}
      </Loaded>
    </Stack>
  );
}

function Entries({ entries }: { entries: AuditEntry[] }) {
  return (
    <Box component="ol" className="rows" m={0} p={0}>
      {entries.map(({ number, at, actor, kind, subject, title, text, hash }) => (
        <li key={number} className="row">
          <Box flex={1} className="prose">
            {text}
            <Text size="xs" c="dimmed" title={at}>
              {[
                title && title !== subject ? `${title} (${subject})` : subject,
                actorName(actor),
                formatTime(at),
                hash?.slice(0, 12),
              ]
                .filter(Boolean)
                .join(" · ")}
            </Text>
          </Box>
          <Badge color={COLORS[kind] ?? "gray"}>{capitalise(kind)}</Badge>
        </li>
      ))}
    </Box>
  );
}
