import { Box, Button, Group, Stack, Text, TextInput } from "@mantine/core";
import { Search } from "lucide-react";
import { type SyntheticEvent, useState } from "react";
import { post } from "../../api/http";
import { useAction } from "../../api/query";
import type { Passage, SearchResults } from "../../contract";
import { basePath } from "../../shared/resources/queries";
import { ErrorMessage } from "../../ui/States";

const sourceOf = ({ document, headings, page }: Passage) =>
  [document, headings.join(" › "), page && `page ${page}`].filter(Boolean).join(", ");

/** Runs the same search as a knowledge search step. */
export function SearchBox({ base }: { base: string }) {
  const [query, setQuery] = useState("");
  const [found, setFound] = useState<SearchResults>();
  const mutation = useAction();

  function search(event: SyntheticEvent) {
    event.preventDefault();
    mutation.run(async () => setFound(await post<SearchResults>(`${basePath(base)}/search`, { query })));
  }

  return (
    <Stack gap="sm">
      <Group component="form" role="search" gap="xs" wrap="nowrap" onSubmit={search}>
        <TextInput
          flex={1}
          aria-label={`Search ${base}`}
          placeholder="Ask a question, or type a few words"
          leftSection={<Search size={15} />}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
        <Button type="submit" variant="default" loading={mutation.isPending} disabled={!query.trim()}>
          Search
        </Button>
      </Group>
      <ErrorMessage>{mutation.error ?? found?.note}</ErrorMessage>
      <Stack gap="sm" aria-live="polite" display={found ? undefined : "none"}>
        {found?.passages.length === 0 && (
          <Text size="sm" c="dimmed">
            No passage was found. Try other words.
          </Text>
        )}
        {found?.passages.map((passage, at) => (
          <Box
            key={at}
            component="article"
            pl="sm"
            style={{ borderLeft: "2px solid var(--mantine-color-default-border)" }}
          >
            <Text fz={13} fw={600} className="prose">
              [{at + 1}] {sourceOf(passage)}
            </Text>
            <Text fz={13} className="prose">
              {passage.text}
            </Text>
          </Box>
        ))}
      </Stack>
    </Stack>
  );
}
