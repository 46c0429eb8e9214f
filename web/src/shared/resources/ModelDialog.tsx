import { Autocomplete, Button, Chip, Group, NativeSelect, PasswordInput, Stack, Text, TextInput } from "@mantine/core";
import { type SyntheticEvent, useMemo, useState } from "react";
import { get, post, put } from "../../api/http";
import { useAction } from "../../api/query";
import type { ModelForm, ModelInfo, ModelList, ModelSettings, ModelTest, ModelTrial, Preset } from "../../contract";
import { Dialog } from "../../ui/Dialog";
import { count, uniqueName } from "../../ui/format";
import { ErrorMessage } from "../../ui/States";
import { useSettingsForm } from "../../ui/useSettingsForm";
import { ModelTestResult } from "./ModelTestResult";
import { modelPath, refreshResources } from "./queries";

const PROTOCOLS = [
  { value: "openai", label: "OpenAI-compatible" },
  { value: "anthropic", label: "Anthropic" },
];
const OTHER: Preset = {
  name: "local",
  title: "Other",
  protocol: "openai",
  base_url: "",
  needs_key: false,
  hint: "Any endpoint that speaks OpenAI's or Anthropic's protocol.",
  key_prefixes: [],
  wider_context: "",
};

const formOf = ({ protocol, base_url, model }: ModelForm): ModelForm => ({ protocol, base_url, model });

interface Props {
  settings: ModelSettings;
  /** The saved model to change. */
  editing?: ModelInfo;
  /** The name that a workflow asks for. */
  neededAs?: string;
  onSaved?: () => void;
  onClose: () => void;
}

/** Adds or changes a model. The key stays in memory until it is saved, and never goes to the browser's storage. */
export function ModelDialog({ settings, editing, neededAs, onSaved, onClose }: Props) {
  const presets = [...settings.presets, OTHER];
  const {
    value: form,
    edits,
    edit,
    ...fields
  } = useSettingsForm<ModelForm>({
    stored: useMemo(() => editing && formOf(editing), [editing]),
    blank: formOf({ model: "", ...(presets[0] ?? OTHER) }),
    read: savedNow,
    refresh: refreshResources,
  });
  const [typedName, setName] = useState(editing?.name ?? neededAs);
  const [listed, setListed] = useState<{ address: string; models: string[] }>();
  const [tested, setTested] = useState<{ edits: unknown; test: ModelTest }>();
  const [pending, setPending] = useState("");
  const mutation = useAction();

  const preset = presets.find((known) => known.base_url === form.base_url) ?? OTHER;
  const taken = settings.saved.filter((saved) => saved.name !== editing?.name).map((saved) => saved.name);
  const name = typedName ?? uniqueName(preset.name, taken, "-");
  const keepsKey = editing?.has_key && editing.base_url === form.base_url;
  const offered = listed?.address === form.base_url ? listed.models : undefined;
  const trial: ModelTrial = { name: editing?.name, form };

  async function savedNow(): Promise<ModelForm | undefined> {
    const found = (await get<ModelSettings>("/models")).saved.find((saved) => saved.name === name);
    if (found && !editing) throw new Error(`A model is already saved as ${name}. Choose another name.`);
    if (found && edits.key && !edits.base_url && found.base_url !== form.base_url) {
      throw new Error(`Its address was changed to ${found.base_url} in the meantime. Save again to use the key there.`);
    }
    return found && formOf(found);
  }

  function begin(what: string, work: () => Promise<void>) {
    if (!mutation.isPending) setPending(what);
    mutation.run(work);
  }
  const list = () =>
    begin("list", async () => {
      setListed({ address: form.base_url, models: (await post<ModelList>("/models/list", trial)).models });
    });
  const test = () =>
    begin("test", async () => {
      setTested(undefined);
      setTested({ edits, test: await post<ModelTest>("/models/test", trial) });
    });
  function save(event: SyntheticEvent) {
    event.preventDefault();
    begin("save", async () => {
      await fields.save((to) => put(modelPath(name), to).then(refreshResources));
      // The server records a failed test only for a saved model, so test it again.
      if (tested?.edits === edits && !tested.test.ok)
        post("/models/test", { name }).then(refreshResources, refreshResources);
      onSaved?.();
      onClose();
    });
  }
  const busyWith = (what: string) => mutation.isPending && pending === what;

  return (
    <Dialog title={editing ? `Change ${editing.name}` : "Connect a model"} onClose={onClose}>
      <form onSubmit={save}>
        <Stack gap="sm">
          <Group gap={6} role="radiogroup" aria-label="Provider">
            {presets.map((known) => (
              <Chip
                key={known.name}
                type="radio"
                name="provider"
                size="xs"
                checked={known === preset}
                onChange={() => edit({ protocol: known.protocol, base_url: known.base_url, model: "", key: undefined })}
              >
                {known.title}
              </Chip>
            ))}
          </Group>
          <Text fz={13} c="dimmed">
            {preset.hint}
          </Text>
          <Group gap="xs" align="flex-end">
            <TextInput
              flex="3 1 240px"
              label="Address"
              placeholder="http://localhost:11434/v1"
              required
              withAsterisk={false}
              value={form.base_url}
              onChange={(event) => edit({ base_url: event.target.value })}
            />
            {preset === OTHER && (
              <NativeSelect
                flex="1 1 150px"
                label="Protocol"
                data={PROTOCOLS}
                value={form.protocol}
                onChange={(event) => edit({ protocol: event.target.value as ModelForm["protocol"] })}
              />
            )}
          </Group>
          <PasswordInput
            label={preset.needs_key ? "Key" : "Key, if it needs one"}
            description="Stored encrypted, sent only to this address, and never shown again."
            placeholder={keepsKey ? "Leave empty to keep the saved key" : undefined}
            autoComplete="off"
            value={form.key ?? ""}
            onChange={(event) => edit({ key: event.target.value || undefined })}
          />
          <Group gap="xs" align="flex-end" wrap="nowrap">
            <Autocomplete
              flex={1}
              label="Model"
              placeholder={offered ? `Choose from ${count(offered.length, "model")}` : "Its name"}
              data={[...new Set(offered)]}
              limit={200}
              value={form.model}
              onChange={(chosen) => edit({ model: chosen })}
            />
            <Button variant="default" loading={busyWith("list")} onClick={list}>
              List models
            </Button>
          </Group>
          <TextInput
            label="Save as"
            description="A step can ask for it by this name."
            required
            withAsterisk={false}
            disabled={Boolean(editing ?? neededAs)}
            value={name}
            onChange={(event) => setName(event.target.value.toLowerCase().replace(/[^a-z0-9_.-]/g, "-"))}
          />
          {tested?.edits === edits && <ModelTestResult test={tested.test} />}
          <ErrorMessage>{mutation.error}</ErrorMessage>
          <Text size="xs" c="dimmed">
            The test sends about 8,000 tokens, to see that long prompts fit.
            {!settings.in_use && !settings.offline && " Once saved, this model also makes your plans."}
          </Text>
          <Group justify="flex-end" gap="xs">
            <Button variant="default" loading={busyWith("test")} onClick={test}>
              Test connection
            </Button>
            <Button type="submit" loading={busyWith("save")}>
              Save the model
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
