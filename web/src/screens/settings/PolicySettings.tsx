import { Radio, Stack, Switch } from "@mantine/core";
import { useFetched, useTask } from "../../api/hooks";
import { get, put } from "../../api/http";
import type { Policy, WorkspaceInfo } from "../../contract";
import { ErrorMessage, Loaded } from "../../ui/States";
import { useSettingsForm } from "../../ui/useSettingsForm";
import { SaveRow } from "./SaveRow";

const read = async () => (await get<WorkspaceInfo>("/workspace")).policy;

export function PolicySettings() {
  const fetched = useFetched("/workspace", null, read);
  return <Loaded from={fetched}>{(policy) => <PolicyForm stored={policy} refresh={fetched.reload} />}</Loaded>;
}

function PolicyForm({ stored, refresh }: { stored: Policy; refresh: () => void }) {
  const { value: policy, edit, stage, save } = useSettingsForm({ stored, read, refresh });
  const task = useTask();
  return (
    <Stack gap="lg">
      <Switch
        label="Publish only what passed its test"
        description="Nobody can waive the test by giving a reason."
        checked={policy.forbid_waivers}
        onChange={(event) => edit({ forbid_waivers: event.target.checked })}
      />
      <Switch
        label="Require a second person to publish"
        description="Someone other than whoever last changed the draft or asked to publish it. It needs accounts."
        checked={policy.second_person}
        onChange={(event) => edit({ second_person: event.target.checked })}
      />
      <Switch
        label="Apply small repairs without asking"
        description="Only low-risk repairs that have been proven on your examples."
        checked={policy.auto_repair}
        onChange={(event) => edit({ auto_repair: event.target.checked })}
      />
      <Radio.Group
        label="Save a finished workflow as a skill"
        description="Similar goals can be built from a skill, with other values and no model."
        value={policy.learning}
        onChange={(learning) => edit({ learning: learning as Policy["learning"] })}
      >
        <Stack gap="xs" mt="sm">
          <Radio value="ask" label="Ask me each time" />
          <Radio value="automatic" label="Always" />
          <Radio value="disabled" label="Never" />
        </Stack>
      </Radio.Group>
      <ErrorMessage>{task.error}</ErrorMessage>
      <SaveRow stage={stage} working={task.working} onSave={() => task.start(() => save((to) => put("/policy", to)))} />
    </Stack>
  );
}
