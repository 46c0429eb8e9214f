import { Button, Group, PasswordInput, TextInput } from "@mantine/core";
import { type SyntheticEvent, useState } from "react";
import { put } from "../../api/http";
import { useAction } from "../../api/query";
import { ErrorMessage } from "../../ui/States";
import { secretPath } from "./queries";

export function NewSecret({ named = "", taken, onSaved }: { named?: string; taken: string[]; onSaved: () => void }) {
  const [name, setName] = useState(named);
  const [value, setValue] = useState("");
  const mutation = useAction();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    mutation.run(async () => {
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
          <Button type="submit" variant="default" disabled={!name || !value} loading={mutation.isPending}>
            {taken.includes(name) ? "Replace the secret" : "Add the secret"}
          </Button>
        </Group>
      </form>
      <ErrorMessage>{mutation.error}</ErrorMessage>
    </>
  );
}
