import { Stack, Text, Title } from "@mantine/core";
import { Only } from "../access/Only";
import { useFetched } from "../api/hooks";
import type { WorkspaceInfo } from "../contract";
import { OpenRecording } from "../replay/links";
import { Templates } from "../templates/Templates";
import { Page } from "../ui/Page";
import { Loaded } from "../ui/States";
import { GoalBox } from "./GoalBox";
import { Starters } from "./Starters";
import { Workflows } from "./Workflows";
import "./home.css";

export function HomeScreen() {
  const workspace = useFetched<WorkspaceInfo>("/workspace");
  return (
    <Page title="Workflows">
      <Stack gap={40}>
        <Only from="builder" to="start a workflow">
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
        </Only>
        <Workflows />
        <Only from="builder">
          <Templates />
          <OpenRecording />
        </Only>
      </Stack>
    </Page>
  );
}
