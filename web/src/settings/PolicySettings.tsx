import { Button, Group, Radio, Stack, Switch, Text } from "@mantine/core";
import { useState } from "react";
import { useFetched, useTask } from "../api/hooks";
import { put } from "../api/http";
import type { Policy, WorkspaceInfo } from "../contract";
import { Loaded, Problem } from "../ui/States";

export function PolicySettings() {
  return (
    <Loaded from={useFetched<WorkspaceInfo>("/workspace")}>{({ policy }) => <PolicyForm stored={policy} />}</Loaded>
  );
}

function PolicyForm({ stored }: { stored: Policy }) {
  const [policy, setPolicy] = useState(stored);
  const [saved, setSaved] = useState<Policy>();
  const task = useTask();
  const save = () => task.start(() => put("/policy", policy).then(() => setSaved(policy)));
  return (
    <Stack gap="lg">
      <Switch
        label="Apply small repairs without asking"
        description="Only low-risk repairs that have been proven on your examples."
        checked={policy.auto_repair}
        onChange={(event) => setPolicy({ ...policy, auto_repair: event.target.checked })}
      />
      <Radio.Group
        label="Save a finished workflow as a skill"
        description="A skill is offered as a starting point for later workflows."
        value={policy.learning}
        onChange={(learning) => setPolicy({ ...policy, learning: learning as Policy["learning"] })}
      >
        <Stack gap="xs" mt="sm">
          <Radio value="ask" label="Ask me each time" />
          <Radio value="automatic" label="Always" />
          <Radio value="disabled" label="Never" />
        </Stack>
      </Radio.Group>
      <Problem>{task.error}</Problem>
      <Group>
        <Button loading={task.working} onClick={save}>
          Save
        </Button>
        <Text size="sm" c="var(--good)" role="status">
          {saved === policy && "Saved"}
        </Text>
      </Group>
    </Stack>
  );
}
