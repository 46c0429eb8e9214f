import { Button, Group, Stack, TextInput } from "@mantine/core";
import { type SyntheticEvent, useState } from "react";
import { Only } from "../access/Only";
import { send } from "../session/link";
import type { AboutKey, Waiting } from "../session/outbox";
import { useSession } from "../session/store";
import { Dialog } from "../ui/Dialog";

/** Asks what to do with a message that was refused because it seems to hold a key. */
export function PastedKey({ held, why }: { held: Waiting; why: string | null }) {
  const [name, setName] = useState("");
  const close = () => useSession.setState({ held: undefined, refusal: null });
  const resend = (choice: AboutKey) => send(held.submission.action, held.typed, choice);

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    resend({ store_key_as: name });
  }

  return (
    <Dialog title="Keep this key out of the conversation?" onClose={close}>
      <form onSubmit={submit}>
        <Stack>
          <div role="status">{why}</div>
          <Only from="admin" to="store a secret">
            <TextInput
              data-autofocus
              label="Store it as a secret named"
              description="Only that name then reaches the conversation and the model. To send the key to its service, add a connection with it."
              value={name}
              onChange={(event) => setName(event.target.value.replace(/[\s/]/g, "_"))}
            />
          </Only>
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={() => resend({ send_key: true })}>
              Send anyway
            </Button>
            <Only from="admin">
              <Button type="submit" disabled={!name}>
                Store it and send
              </Button>
            </Only>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
