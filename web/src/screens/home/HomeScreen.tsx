import { Button, Group, Stack, Text, Title, UnstyledButton } from "@mantine/core";
import { ArrowUpRight, History } from "lucide-react";
import { Link } from "wouter";
import type { Starter, WorkspaceInfo } from "../../contract";
import { RequireRole } from "../../shared/auth/user";
import { Page } from "../../ui/Page";
import { ErrorMessage, Loaded } from "../../ui/States";
import { GoalBox } from "./GoalBox";
import { Templates } from "./Templates";
import { WorkflowSection } from "./WorkflowSection";
import "./home.css";
import { useQuery } from "@tanstack/react-query";
import { apiQuery, useAction } from "../../api/query";
import { startSession } from "../../shared/session/start";

function RecordingLink() {
  return (
    <Button
      component={Link}
      href="/recording"
      variant="subtle"
      color="gray"
      mx="auto"
      leftSection={<History size={16} />}
    >
      Open a recording
    </Button>
  );
}

export function HomeScreen() {
  const workspace = useQuery(apiQuery<WorkspaceInfo>("/workspace"));
  return (
    <Page title="Workflows">
      <Stack gap={40}>
        <RequireRole from="builder" to="start a workflow">
          <Stack gap="lg">
            <Stack gap={8} ta="center">
              <Title className="headline">What do you want done?</Title>
              <Text c="dimmed">
                Say it in your own words. Sayflow builds the workflow and proves it on your examples.
              </Text>
            </Stack>
            <GoalBox />
          </Stack>
          <Stack component="section" gap="sm">
            <Title order={2} size="h5">
              Or try one of these
            </Title>
            <Loaded from={workspace}>{({ starters }) => <Starters starters={starters} />}</Loaded>
          </Stack>
        </RequireRole>
        <WorkflowSection />
        <RequireRole from="builder">
          <Templates />
          <RecordingLink />
        </RequireRole>
      </Stack>
    </Page>
  );
}

function Starters({ starters }: { starters: Starter[] }) {
  const mutation = useAction();
  return (
    <>
      <Group gap="sm" align="stretch">
        {starters.map(({ title, goal, examples }) => (
          <UnstyledButton
            key={title}
            className="surface pressable starter"
            onClick={() => mutation.run(() => startSession({ kind: "send_goal", goal, examples }))}
          >
            <Group justify="space-between" wrap="nowrap" w="100%">
              <Text size="sm" fw={600}>
                {title}
              </Text>
              <ArrowUpRight size={15} color="var(--brand)" />
            </Group>
            <Text fz={13} c="dimmed" lineClamp={3}>
              {goal}
            </Text>
          </UnstyledButton>
        ))}
      </Group>
      <ErrorMessage>{mutation.error}</ErrorMessage>
    </>
  );
}
