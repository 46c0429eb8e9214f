import { Radio, Stack, Switch } from "@mantine/core";
import { useState } from "react";
import { useFetched, useTask } from "../api/hooks";
import { put } from "../api/http";
import type { Policy, WorkspaceInfo } from "../contract";
import { Loaded, Problem } from "../ui/States";
import { SaveRow } from "./SaveRow";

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
        label="Publish only what passed its test"
        description="Nobody can waive the test by giving a reason."
        checked={policy.forbid_waivers}
        onChange={(event) => setPolicy({ ...policy, forbid_waivers: event.target.checked })}
      />
      <Switch
        label="Require a second person to publish"
        description="Someone other than whoever last changed the draft or asked to publish it. It needs accounts."
        checked={policy.second_person}
        onChange={(event) => setPolicy({ ...policy, second_person: event.target.checked })}
      />
      <Switch
        label="Apply small repairs without asking"
        description="Only low-risk repairs that have been proven on your examples."
        checked={policy.auto_repair}
        onChange={(event) => setPolicy({ ...policy, auto_repair: event.target.checked })}
      />
      <Radio.Group
        label="Save a finished workflow as a skill"
        description="Similar goals can be built from a skill, with other values and no model."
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
      <SaveRow
        stage={policy === saved ? "saved" : policy === stored ? "untouched" : "changed"}
        working={task.working}
        onSave={save}
      />
    </Stack>
  );
}
