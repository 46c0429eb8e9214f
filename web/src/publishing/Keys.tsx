import { Button, Group, Text } from "@mantine/core";
import { KeyRound } from "lucide-react";
import { useState } from "react";
import { useTask } from "../api/hooks";
import { post, remove } from "../api/http";
import type { ApiKey, KeyInfo, Version } from "../contract";
import { useSession } from "../session/store";
import { Confirm } from "../ui/Confirm";
import { Problem } from "../ui/States";
import { moment } from "../ui/words";
import { isFile } from "../values/files";
import { isSummary } from "../values/summaries";
import { curlLine } from "./curl";
import { changed, useChanges } from "./live";
import { Copyable, type PartProps } from "./parts";

const PLACEHOLDERS = {
  text: "",
  number: 0,
  boolean: false,
  list: [],
  object: {},
  file: { name: "data.csv", $text: "" },
  any: "",
};

interface NewKeyProps {
  path: string;
  version: Version;
  label: string;
}

export function NewKey({ path, version, label }: NewKeyProps) {
  const [key, setKey] = useState<string>();
  const revoked = useChanges((changes) => changes.revoked);
  const task = useTask();
  const example = useSession((state) => state.canvas?.draft.examples[0]?.inputs);
  const inputs = Object.entries(version.inputs).map(([name, input]) => {
    const value =
      (isSummary(example?.[name]) ? undefined : example?.[name]) ?? input.default ?? PLACEHOLDERS[input.type];
    return [name, isFile(value) && "$base64" in value ? { ...value, $base64: "THE FILE IN BASE64" } : value];
  });
  const create = () =>
    task.start(async () => {
      setKey((await post<ApiKey>(`${path}/keys`)).api_key);
      changed();
    });

  return key && !revoked.some((ending) => key.endsWith(ending)) ? (
    <>
      <Copyable title="Your key; it is shown only this once" text={key} />
      <Copyable
        title="Try it in a terminal"
        text={curlLine(location.origin, key, Object.fromEntries(inputs), version.chat)}
      />
    </>
  ) : (
    <>
      <Button
        variant="default"
        w="fit-content"
        loading={task.working}
        leftSection={<KeyRound size={15} />}
        onClick={create}
      >
        {label}
      </Button>
      <Problem>{task.error}</Problem>
    </>
  );
}

export function Keys({ path, publication, version }: PartProps & { version: Version }) {
  const [doomed, setDoomed] = useState<KeyInfo>();
  async function revoke({ id, ends_with }: KeyInfo) {
    await remove(`${path}/keys/${id}`);
    useChanges.setState(({ revoked }) => ({ revoked: [...revoked, ends_with] }));
    changed();
  }

  return (
    <>
      <Text size="sm">A key runs this workflow and no other, from your code or from an assistant.</Text>
      {publication.keys.map((key) => (
        <Group key={key.id} justify="space-between" wrap="nowrap">
          <Text size="sm">
            Key …{key.ends_with}, made {moment(key.made_at)}
          </Text>
          <Button
            size="compact-sm"
            variant="default"
            aria-label={`Revoke the key ending in ${key.ends_with}`}
            onClick={() => setDoomed(key)}
          >
            Revoke
          </Button>
        </Group>
      ))}
      <NewKey path={path} version={version} label="Create an API key" />
      <Copyable title="For assistants (MCP), with the key as a Bearer token" text={`${location.origin}/v1/mcp`} />
      {doomed && (
        <Confirm
          title={`Revoke the key …${doomed.ends_with}?`}
          label="Revoke it"
          danger
          work={() => revoke(doomed)}
          onClose={() => setDoomed(undefined)}
        >
          Whatever uses it stops working at once. This cannot be undone.
        </Confirm>
      )}
    </>
  );
}
