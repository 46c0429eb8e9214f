import { Badge, Button, Group, Stack, Table, Text, Title } from "@mantine/core";
import { Download, ScrollText } from "lucide-react";
import { useState } from "react";
import { useFetched } from "../api/hooks";
import type { AuditEntry, AuditPage } from "../contract";
import { Page } from "../ui/Page";
import { Empty, Loaded } from "../ui/States";
import { moment } from "../ui/words";
import { Only } from "./Only";

const COLORS: Partial<Record<AuditEntry["kind"], string>> = { waiver: "yellow", publish: "teal" };

export function AuditScreen() {
  return (
    <Page title="Audit log">
      <Only from="admin" to="read the audit log">
        <Log />
      </Only>
    </Page>
  );
}

function Log() {
  const [before, setBefore] = useState(0);
  return (
    <Stack gap="lg">
      <Group justify="space-between">
        <Title size="h2">Audit log</Title>
        <Button component="a" download href="/api/audit/export" variant="default" leftSection={<Download size={15} />}>
          Export as CSV
        </Button>
      </Group>
      <Loaded from={useFetched<AuditPage>(`/audit?before=${before}`)}>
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
            <Group justify="center">
              {before > 0 && (
                <Button variant="default" onClick={() => setBefore(0)}>
                  Newest
                </Button>
              )}
              {next && (
                <Button variant="default" onClick={() => setBefore(next)}>
                  Older
                </Button>
              )}
            </Group>
          </>
        )}
      </Loaded>
    </Stack>
  );
}

function Entries({ entries }: { entries: AuditEntry[] }) {
  return (
    <Table.ScrollContainer minWidth={640} type="native">
      <Table layout="fixed" horizontalSpacing="sm" verticalSpacing="xs" fz={13}>
        <Table.Thead>
          <Table.Tr>
            <Table.Th w={190}>When</Table.Th>
            <Table.Th w={110}>Who</Table.Th>
            <Table.Th w={110}>Kind</Table.Th>
            <Table.Th>What</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {entries.map(({ number, at, actor, kind, subject, text, hash }) => (
            <Table.Tr key={number}>
              <Table.Td title={at}>{moment(at)}</Table.Td>
              <Table.Td className="prose">{actor}</Table.Td>
              <Table.Td>
                <Badge color={COLORS[kind] ?? "gray"}>{kind}</Badge>
              </Table.Td>
              <Table.Td className="prose">
                {text}
                <Text size="xs" c="dimmed">
                  {[subject, hash?.slice(0, 12)].filter(Boolean).join(" · ")}
                </Text>
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}
