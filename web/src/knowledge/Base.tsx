import { Button, Group, Stack, Text, Title } from "@mantine/core";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { Only } from "../access/Only";
import { useTask } from "../api/hooks";
import { remove } from "../api/http";
import type { KnowledgeBase, KnowledgeList } from "../contract";
import { start } from "../home/start";
import { AuditSwitch } from "../resources/AuditSwitch";
import { Uses } from "../resources/Uses";
import { Confirm } from "../ui/Confirm";
import { Fold } from "../ui/Fold";
import { IconButton } from "../ui/IconButton";
import { Problem } from "../ui/States";
import { count } from "../ui/words";
import { AddDocuments } from "./AddDocuments";
import { SearchBox } from "./SearchBox";
import { basePath, documentPath, knowledge } from "./store";

const DOCUMENTS_SHOWN = 6;

export function Base({ base, embedder }: { base: KnowledgeBase; embedder: string | null }) {
  const { name, documents, audited } = base;
  const [doomed, setDoomed] = useState<{ name: string; path: string }>();
  const task = useTask();
  const goal = `Answer questions from the knowledge base ${name}`;
  const passages = documents.reduce((sum, one) => sum + one.passages, 0);
  return (
    <Stack component="section" className="surface" p="lg" aria-label={name}>
      <Group gap="sm">
        <Title order={2} size="h5" flex="1 1 160px" className="prose">
          {name}
        </Title>
        <Only from="builder">
          <AuditSwitch kind="knowledge" name={name} audited={audited} onChanged={knowledge.reload} />
          <Button size="xs" variant="light" onClick={() => task.start(() => start({ kind: "send_goal", goal }))}>
            Answer questions from it
          </Button>
          <IconButton
            icon={Trash2}
            label={`Delete ${name}`}
            onClick={() => setDoomed({ name, path: basePath(name) })}
          />
        </Only>
      </Group>
      <Problem>{task.error}</Problem>
      <SearchBox key={documents.map((one) => one.added_at).join()} base={name} />
      <Fold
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
              {embedder && one.embedder !== embedder && ", found by words alone until it is added again"}
            </Text>
            <Only from="builder">
              <IconButton
                icon={Trash2}
                label={`Delete ${one.name}`}
                onClick={() => setDoomed({ name: one.name, path: documentPath(name, one.name) })}
              />
            </Only>
          </Group>
        ))}
      </Fold>
      <Only from="builder">
        <AddDocuments base={name} />
      </Only>
      {doomed && (
        <Confirm
          title={`Delete ${doomed.name}?`}
          label="Delete"
          danger
          work={async () => knowledge.set(await remove<KnowledgeList>(doomed.path))}
          onClose={() => setDoomed(undefined)}
        >
          Sayflow keeps no copy of the files.
          <Uses
            kind="knowledge"
            name={name}
            title={
              doomed.path === basePath(name) || documents.length === 1
                ? undefined
                : "These live workflows will no longer find it"
            }
          />
        </Confirm>
      )}
    </Stack>
  );
}
