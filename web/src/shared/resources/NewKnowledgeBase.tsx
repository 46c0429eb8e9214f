import { Button, Stack, TextInput } from "@mantine/core";
import { BookOpen } from "lucide-react";
import { useState } from "react";
import { useTask } from "../../api/hooks";
import { post } from "../../api/http";
import type { KnowledgeList } from "../../contract";
import { uniqueName } from "../../ui/format";
import { ErrorMessage } from "../../ui/States";
import { AddDocuments } from "./AddDocuments";
import { knowledge } from "./knowledge";

/** A name and its first documents. While the workspace has no base, the manual is offered as a sample. */
export function NewKnowledgeBase({ named = "", onAdded }: { named?: string; onAdded?: (clean: boolean) => void }) {
  const [name, setName] = useState(named);
  const taken = knowledge.use().data?.bases.map((base) => base.name);
  const suggested = uniqueName("documents", taken ?? [], "-");
  const task = useTask();
  const addSample = () =>
    task.start(async () => {
      knowledge.set(await post<KnowledgeList>("/knowledge/sample"));
      onAdded?.(true);
    });
  return (
    <Stack gap="sm">
      <TextInput
        label="Name of the knowledge base"
        placeholder={suggested}
        maw={320}
        maxLength={60}
        value={name}
        onChange={(event) => setName(event.target.value.replaceAll(" ", "-"))}
      />
      <AddDocuments base={name || suggested} onAdded={onAdded} />
      {taken?.length === 0 && (
        <Button
          size="xs"
          variant="light"
          w="fit-content"
          leftSection={<BookOpen size={14} />}
          loading={task.working}
          onClick={addSample}
        >
          Try it with Sayflow's own manual
        </Button>
      )}
      <ErrorMessage>{task.error}</ErrorMessage>
    </Stack>
  );
}
