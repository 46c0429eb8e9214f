import { Alert, Button, List, NativeSelect, PasswordInput, Stack, Textarea, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { type SyntheticEvent, useState } from "react";
import { get, post, put } from "../../api/http";
import { useAction } from "../../api/query";
import type { ConnectionInfo, ConnectionList } from "../../contract";
import { ErrorMessage, Loaded } from "../../ui/States";
import { useSettingsForm } from "../../ui/useSettingsForm";
import { addressOf, BLANKS, type ConnectionConfig, ConnectionFields, secretLabel } from "./ConnectionFields";
import { connectionPath, connectionsQuery, refreshResources, secretsQuery } from "./queries";
import { UsedBy } from "./UsedBy";

const CURL = "curl";
const KINDS = [
  { value: "http", label: "A web service" },
  { value: CURL, label: "A web service, from a curl line" },
  { value: "smtp", label: "A mail server" },
  { value: "sql", label: "A database" },
  { value: "mcp", label: "An MCP server" },
];

interface Props {
  /** The name that a workflow binds to, and the kind that its step wants. */
  name?: string;
  kind?: ConnectionConfig["kind"];
  /** Called once it is saved and has passed its test. */
  onSaved?: (saved: ConnectionInfo) => void;
}

/** Adds a connection, or changes the one with this name, and tests it. */
export function AddConnection(props: Props) {
  return <Loaded from={useQuery(connectionsQuery)}>{(list) => <Form {...props} list={list} />}</Loaded>;
}

function Form({ name: fixedName, kind, onSaved, list }: Props & { list: ConnectionList }) {
  const { presets, connections: saved } = list;
  const stored = useQuery(secretsQuery).data?.secrets.filter(({ address }) => !address) ?? [];
  const named = presets.find(({ name }) => name === fixedName && (kind ?? "http") === "http");
  const before = saved.find((each) => each.name === fixedName && each.kind === (kind ?? each.kind));
  const [choice, setChoice] = useState<string>(before?.kind ?? named?.name ?? kind ?? "http");
  const blank = named?.settings ?? BLANKS[kind ?? "http"];
  const form = useSettingsForm<ConnectionConfig>({
    stored: before?.settings,
    blank,
    read: savedNow,
    refresh: refreshResources,
  });
  const settings = form.value;
  const [name, setName] = useState(fixedName ?? "");
  const [line, setLine] = useState("");
  const [secret, setSecret] = useState("");
  const [fromSecret, setFromSecret] = useState("");
  const mutation = useAction();
  const preset = presets.find((each) => each.name === choice);
  const replaced = saved.find((each) => each.name === name);
  const replaces = replaced && !before;
  const label = choice === CURL ? "Key, if the line has a blank for it" : secretLabel(settings);
  const choices = [...KINDS, ...presets.map((each) => ({ value: each.name, label: each.title }))];

  async function savedNow() {
    if (!before) return undefined;
    const now = (await get<ConnectionList>("/connections")).connections.find((each) => each.name === name)?.settings;
    if (now && now.kind !== before.kind) throw new Error("It was replaced in the meantime, so nothing was saved.");
    return now;
  }

  function startFrom(other: ConnectionConfig) {
    form.edit({ ...Object.fromEntries(Object.keys(settings).map((field) => [field, undefined])), ...other });
  }

  function choose(chosen: string) {
    const service = presets.find((each) => each.name === chosen);
    setChoice(chosen);
    startFrom(service?.settings ?? BLANKS[chosen as ConnectionConfig["kind"]] ?? BLANKS.http);
    setSecret("");
    if (!fixedName && (!name || name === preset?.name)) setName(service?.name ?? "");
  }

  async function saveAndTest(merged: ConnectionConfig) {
    if ((secret || fromSecret) && addressOf(merged) !== addressOf(settings)) {
      throw new Error(
        `Its address was changed to ${addressOf(merged)} in the meantime. Save again to use the key there.`,
      );
    }
    if (choice === CURL) {
      startFrom((await put<ConnectionInfo>(`${connectionPath(name)}/curl`, { line, secret: secret || null })).settings);
      setChoice("http"); // if its test fails, it may need a test path
    } else {
      const key = secretLabel(merged) ? { secret: secret || null, from_secret: fromSecret || null } : { secret: "" };
      await put(connectionPath(name), { settings: merged, ...key });
    }
    setFromSecret("");
    const tested = await post<ConnectionInfo>(`${connectionPath(name)}/test`);
    if (tested.problem) throw new Error(`It is saved, but its test failed. ${tested.problem}`);
    onSaved?.(tested);
  }

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    mutation.run(() => form.save(saveAndTest));
  }

  return (
    <form onSubmit={submit}>
      <Stack gap="sm">
        <div className="pair">
          <NativeSelect
            label="Connect to"
            data={choices.filter(({ value }) => !kind || (value in BLANKS ? value : "http") === kind)}
            value={choice}
            onChange={(event) => choose(event.target.value)}
          />
          <TextInput
            label="Name that workflows use"
            required
            withAsterisk={false}
            readOnly={Boolean(fixedName)}
            value={name}
            onChange={(event) => setName(event.target.value.replace(/[^\w-]/g, "_"))}
          />
        </div>
        {preset ? (
          <List type="ordered" size="sm" spacing={4}>
            {preset.set_up.map((step) => (
              <List.Item key={step}>{step}</List.Item>
            ))}
          </List>
        ) : choice === CURL ? (
          <Textarea
            label="The curl line"
            description="It is read, not run. Its key moves to the secrets, and its request becomes a ready step."
            rows={4}
            spellCheck={false}
            value={line}
            onChange={(event) => setLine(event.target.value)}
          />
        ) : (
          <ConnectionFields settings={settings} change={form.edit} />
        )}
        {label && (
          <div className="pair">
            {!fromSecret && (
              <PasswordInput
                label={label}
                autoComplete="new-password"
                placeholder={replaced?.has_secret ? "Kept, if the address stays the same" : undefined}
                value={secret}
                onChange={(event) => setSecret(event.target.value)}
              />
            )}
            {stored.length > 0 && choice !== CURL && (
              <NativeSelect
                label="Or move a stored secret here"
                data={[{ value: "", label: "None" }, ...stored.map((each) => each.name)]}
                value={fromSecret}
                onChange={(event) => setFromSecret(event.target.value)}
              />
            )}
          </div>
        )}
        {replaces && !mutation.isPending && !mutation.error && (
          <Alert p="xs" color="yellow">
            There is already a connection named {name}. Saving replaces it.
            <UsedBy kind="connection" name={name} title="These live workflows use it" />
          </Alert>
        )}
        <ErrorMessage>{mutation.error}</ErrorMessage>
        <Button type="submit" ml="auto" loading={mutation.isPending}>
          {replaces ? `Replace ${name} and test` : "Save and test"}
        </Button>
      </Stack>
    </form>
  );
}
