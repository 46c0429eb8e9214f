import { Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { RequireRole } from "../../shared/auth/user";
import { NewKnowledgeBase } from "../../shared/resources/NewKnowledgeBase";
import { knowledgeQuery } from "../../shared/resources/queries";
import { Page } from "../../ui/Page";
import { Loaded } from "../../ui/States";
import { KnowledgeBaseCard } from "./KnowledgeBaseCard";

export function KnowledgeScreen() {
  return (
    <Page title="Knowledge">
      <Stack gap="lg">
        <Title size="h2">Knowledge</Title>
        <Loaded from={useQuery(knowledgeQuery)}>
          {({ bases, embedder }) => (
            <>
              <Text size="sm" c="dimmed" mt={-12}>
                Documents that workflows can search and cite.{" "}
                {embedder
                  ? `They are searched by their words, and by meaning with ${embedder}.`
                  : "They are searched by their words."}
              </Text>
              {bases.map((base) => (
                <KnowledgeBaseCard key={base.name} base={base} embedder={embedder} />
              ))}
              <Stack component="section" className="surface" p="lg" aria-label="New knowledge base">
                <Title order={2} size="h5">
                  New knowledge base
                </Title>
                <RequireRole from="builder" to="add documents">
                  <NewKnowledgeBase />
                </RequireRole>
              </Stack>
            </>
          )}
        </Loaded>
      </Stack>
    </Page>
  );
}
