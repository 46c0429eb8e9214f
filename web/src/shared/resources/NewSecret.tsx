import { Button, Group, PasswordInput, TextInput } from "@mantine/core";
import { type SyntheticEvent, useState } from "react";
import { useTask } from "../../api/hooks";
import { put } from "../../api/http";
import { ErrorMessage } from "../../ui/States";

export const secretPath = (name: string) => `/secrets/${encodeURIComponent(name)}`;

export function NewSecret({ named = "", taken, onSaved }: { named?: string; taken: string[]; onSaved: () => void }) {
  const [name, setName] = useState(named);
  const [value, setValue] = useState("");
  const task = useTask();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    task.start(async () => {
      await put(secretPath(name), { value });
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
      <ErrorMessage>{task.error}</ErrorMessage>
    </>
  );
}
