import { Button, Group, Stack, Text, Title } from "@mantine/core";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { remove } from "../../api/http";
import { useAction } from "../../api/query";
import type { KnowledgeBase } from "../../contract";
import { RequireRole } from "../../shared/auth/user";
import { AddDocuments } from "../../shared/resources/AddDocuments";
import { AuditSwitch } from "../../shared/resources/AuditSwitch";
import { basePath, documentPath, refreshResources } from "../../shared/resources/queries";
import { UsedBy } from "../../shared/resources/UsedBy";
import { startSession } from "../../shared/session/start";
import { Collapsible } from "../../ui/Collapsible";
import { Confirm } from "../../ui/Dialog";
import { count } from "../../ui/format";
import { IconButton } from "../../ui/IconButton";
import { ErrorMessage } from "../../ui/States";
import { SearchBox } from "./SearchBox";

const DOCUMENTS_SHOWN = 6;

export function KnowledgeBaseCard({ base, embedder }: { base: KnowledgeBase; embedder: string | null }) {
  const { name, documents, audited } = base;
  const [deleting, setDeleting] = useState<{ name: string; path: string }>();
  const mutation = useAction();
  const goal = `Answer questions from the knowledge base ${name}`;
  const passages = documents.reduce((sum, one) => sum + one.passages, 0);
  return (
    <Stack component="section" className="surface" p="lg" aria-label={name}>
      <Group gap="sm">
        <Title order={2} size="h5" flex="1 1 160px" className="prose">
          {name}
        </Title>
        <RequireRole from="builder">
          <AuditSwitch kind="knowledge" name={name} audited={audited} onChanged={refreshResources} />
          <Button
            size="xs"
            variant="light"
            onClick={() => mutation.run(() => startSession({ kind: "send_goal", goal }))}
          >
            Answer questions from it
          </Button>
          <IconButton
            icon={Trash2}
            label={`Delete ${name}`}
            onClick={() => setDeleting({ name, path: basePath(name) })}
          />
        </RequireRole>
      </Group>
      <ErrorMessage>{mutation.error}</ErrorMessage>
      <SearchBox key={documents.map((one) => one.added_at).join()} base={name} />
      <Collapsible
        label={`${count(documents.length, "document")}, ${count(passages, "passage")}`}
        open={documents.length <= DOCUMENTS_SHOWN}
      >
        {documents.map((one) => (
          <Group key={one.name} gap="sm" wrap="nowrap">
            <Text size="sm" flex={1} className="prose">
              {one.name}
            </Text>
            <Text fz={13} c="dimmed">
              {one.pages && `${count(one.pages, "page")} with text, `}
              {count(one.passages, "passage")}
              {embedder && one.embedder !== embedder && ", to be embedded at the next search"}
            </Text>
            <RequireRole from="builder">
              <IconButton
                icon={Trash2}
                label={`Delete ${one.name}`}
                onClick={() => setDeleting({ name: one.name, path: documentPath(name, one.name) })}
              />
            </RequireRole>
          </Group>
        ))}
      </Collapsible>
      <RequireRole from="builder">
        <AddDocuments base={name} />
      </RequireRole>
      {deleting && (
        <Confirm
          title={`Delete ${deleting.name}?`}
          label="Delete"
          danger
          work={() => remove(deleting.path).then(refreshResources)}
          onClose={() => setDeleting(undefined)}
        >
          Sayflow keeps no copy of the files.
          <UsedBy
            kind="knowledge"
            name={name}
            title={
              deleting.path === basePath(name) || documents.length === 1
                ? undefined
                : "These live workflows will no longer find it"
            }
          />
        </Confirm>
      )}
    </Stack>
  );
}
