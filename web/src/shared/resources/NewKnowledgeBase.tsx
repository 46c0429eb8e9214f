import { Button, Stack, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { BookOpen } from "lucide-react";
import { useState } from "react";
import { post } from "../../api/http";
import { useAction } from "../../api/query";
import { uniqueName } from "../../ui/format";
import { ErrorMessage } from "../../ui/States";
import { AddDocuments } from "./AddDocuments";
import { knowledgeQuery, refreshResources } from "./queries";

/** Creates a knowledge base from a name and documents. An empty workspace is offered the manual as a sample. */
export function NewKnowledgeBase({ named = "", onAdded }: { named?: string; onAdded?: (clean: boolean) => void }) {
  const [name, setName] = useState(named);
  const taken = useQuery(knowledgeQuery).data?.bases.map((base) => base.name);
  const suggested = uniqueName("documents", taken ?? [], "-");
  const mutation = useAction();
  const addSample = () =>
    mutation.run(async () => {
      await post("/knowledge/sample").then(refreshResources);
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
          loading={mutation.isPending}
          onClick={addSample}
        >
          Try it with Sayflow's own manual
        </Button>
      )}
      <ErrorMessage>{mutation.error}</ErrorMessage>
    </Stack>
  );
}
