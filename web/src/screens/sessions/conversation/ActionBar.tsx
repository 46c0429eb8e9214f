import { Alert, Button, Group, Stack, TextInput } from "@mantine/core";
import { WifiOff } from "lucide-react";
import { type SyntheticEvent, useEffect, useRef, useState } from "react";
import { RequireRole } from "../../../shared/auth/user";
import type { KeyChoice, PendingSubmission } from "../../../shared/session/outbox";
import { send, useSending } from "../../../shared/session/socket";
import { useSession } from "../../../shared/session/store";
import { Dialog } from "../../../ui/Dialog";
import { ErrorMessage } from "../../../ui/States";
import { Composer } from "./Composer";
import { isFocusIdle } from "./focus";
import { Offers } from "./offers/Offers";

/** Shows the offered actions and the composer below the conversation. */
export function ActionBar() {
  const offers = useSession((state) => state.session?.offers);
  const refusal = useSession((state) => state.refusal);
  const unavailable = useSession((state) => state.unavailable);
  const refusedForKey = useSession((state) => state.refusedForKey);
  const offline = useSession((state) => state.connection === "offline");
  const sending = useSending();
  const bar = useRef<HTMLDivElement>(null);

  // A pressed button disappears and loses the focus. Take the focus here, so that Tab reaches the next offer.
  useEffect(() => {
    if (offers && isFocusIdle()) bar.current?.focus({ preventScroll: true });
  }, [offers]);

  return (
    <div className="action-bar" ref={bar} tabIndex={-1}>
      <ErrorMessage>{unavailable && `${unavailable} This page keeps trying.`}</ErrorMessage>
      {offline && !unavailable && (
        <Alert color="yellow" p="xs" icon={<WifiOff size={16} />}>
          Sayflow is not answering.{" "}
          {sending
            ? "Your last action will be sent when it is back."
            : "Nothing is lost; this page reconnects by itself."}
        </Alert>
      )}
      {refusedForKey ? (
        <PastedKeyDialog refusedForKey={refusedForKey} why={refusal} />
      ) : (
        <ErrorMessage>{refusal}</ErrorMessage>
      )}
      {offers && <Offers offers={offers} />}
      <RequireRole from="builder" to="change this workflow">
        <Composer />
      </RequireRole>
    </div>
  );
}

/** Asks what to do with a message that was refused because it seems to hold a key. */
function PastedKeyDialog({ refusedForKey, why }: { refusedForKey: PendingSubmission; why: string | null }) {
  const [name, setName] = useState("");
  const close = () => useSession.setState({ refusedForKey: undefined, refusal: null });
  const resend = (choice: KeyChoice) => send(refusedForKey.submission.action, refusedForKey.typed, choice);

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    resend({ store_key_as: name });
  }

  return (
    <Dialog title="Keep this key out of the conversation?" onClose={close}>
      <form onSubmit={submit}>
        <Stack>
          <div role="status">{why}</div>
          <RequireRole from="admin" to="store a secret">
            <TextInput
              data-autofocus
              label="Store it as a secret named"
              description="Only that name then reaches the conversation and the model. To send the key to its service, add a connection with it."
              value={name}
              onChange={(event) => setName(event.target.value.replace(/[\s/]/g, "_"))}
            />
          </RequireRole>
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={() => resend({ send_key: true })}>
              Send anyway
            </Button>
            <RequireRole from="admin">
              <Button type="submit" disabled={!name}>
                Store it and send
              </Button>
            </RequireRole>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
