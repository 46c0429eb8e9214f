import { Button, Group, PasswordInput, Stack, Text, TextInput } from "@mantine/core";
import { KeyRound, Trash2 } from "lucide-react";
import { type SyntheticEvent, useMemo, useState } from "react";
import { useFetched, useTask } from "../api/hooks";
import { put, remove } from "../api/http";
import { connections } from "../connections/store";
import type { SecretList } from "../contract";
import { models } from "../models/store";
import { Uses } from "../resources/Uses";
import { Confirm } from "../ui/Confirm";
import { IconButton } from "../ui/IconButton";
import { RowLabel } from "../ui/RowLabel";
import { Loaded, Problem } from "../ui/States";
import { moment } from "../ui/words";

const pathOf = (name: string) => `/secrets/${encodeURIComponent(name)}`;

/** The keys of models and connections are secrets too, so all three lists are read again together. */
export function SecretSettings() {
  const [modelsNow, connectionsNow] = [models.use().data, connections.use().data];
  const stamp = useMemo(() => [modelsNow, connectionsNow], [modelsNow, connectionsNow]);
  const list = useFetched<SecretList>("/secrets", stamp);
  const [removing, setRemoving] = useState<string>();
  const changed = () => Promise.all([models.reload(), connections.reload()]).then(list.reload);
  return (
    <Loaded from={list}>
      {({ secrets }) => (
        <Stack>
          <Text size="sm" c="dimmed">
            Values are stored encrypted, kept out of prompts and conversations, and never shown again.
          </Text>
          {secrets.length > 0 && (
            <div className="surface rows">
              {secrets.map(({ name, address, saved_at, problem }) => (
                <div key={name}>
                  <Group gap={12} px={14} py={12} wrap="nowrap">
                    <RowLabel icon={KeyRound} title={name}>
                      Saved {moment(saved_at)}
                      {address && ` · sent only to ${address}`}
                    </RowLabel>
                    <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setRemoving(name)} />
                  </Group>
                  {problem && (
                    <Text size="xs" c="var(--warn)" px={14} pb={12}>
                      {problem}
                    </Text>
                  )}
                </div>
              ))}
            </div>
          )}
          <NewSecret taken={secrets.map(({ name }) => name)} onSaved={changed} />
          {removing && (
            <Confirm
              title={`Remove ${removing}?`}
              label="Remove"
              danger
              work={() => remove(pathOf(removing)).then(changed)}
              onClose={() => setRemoving(undefined)}
            >
              Its value cannot be brought back.
              <Uses kind="secret" name={removing} />
            </Confirm>
          )}
        </Stack>
      )}
    </Loaded>
  );
}

export function NewSecret({ named = "", taken, onSaved }: { named?: string; taken: string[]; onSaved: () => void }) {
  const [name, setName] = useState(named);
  const [value, setValue] = useState("");
  const task = useTask();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    task.start(async () => {
      await put(pathOf(name), { value });
      setName("");
      setValue("");
      onSaved();
    });
  }

  return (
    <>
      <form onSubmit={submit}>
        <Group gap="xs" align="flex-end">
          <TextInput
            flex="1 1 160px"
            label="Name"
            value={name}
            onChange={(event) => setName(event.target.value.replace(/[\s/]/g, "_"))}
          />
          <PasswordInput
            flex="2 1 220px"
            label="Value"
            autoComplete="off"
            value={value}
            onChange={(event) => setValue(event.target.value)}
          />
          <Button type="submit" variant="default" disabled={!name || !value} loading={task.working}>
            {taken.includes(name) ? "Replace the secret" : "Add the secret"}
          </Button>
        </Group>
      </form>
      <Problem>{task.error}</Problem>
    </>
  );
}
