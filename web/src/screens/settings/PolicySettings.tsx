import { Radio, Stack, Switch } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { get, put } from "../../api/http";
import { apiQuery, refresh, useAction } from "../../api/query";
import type { Policy, WorkspaceInfo } from "../../contract";
import { ErrorMessage, Loaded } from "../../ui/States";
import { useSettingsForm } from "../../ui/useSettingsForm";
import { SaveRow } from "./SaveRow";

const read = async () => (await get<WorkspaceInfo>("/workspace")).policy;

const workspaceQuery = { ...apiQuery<WorkspaceInfo>("/workspace"), refetchOnWindowFocus: true };

export function PolicySettings() {
  return <Loaded from={useQuery(workspaceQuery)}>{({ policy }) => <PolicyForm stored={policy} />}</Loaded>;
}

function PolicyForm({ stored }: { stored: Policy }) {
  const {
    value: policy,
    edit,
    stage,
    save,
  } = useSettingsForm({ stored, read, refresh: () => refresh(workspaceQuery) });
  const mutation = useAction();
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
      <ErrorMessage>{mutation.error}</ErrorMessage>
      <SaveRow
        stage={stage}
        saving={mutation.isPending}
        onSave={() => mutation.run(() => save((to) => put("/policy", to)))}
      />
    </Stack>
  );
}
