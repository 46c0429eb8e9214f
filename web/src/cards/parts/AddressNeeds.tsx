import { Button, Group, TextInput } from "@mantine/core";
import type { FormEvent } from "react";
import { useRole } from "../../access/store";
import type { Need } from "../../contract";
import { useKept } from "../../session/kept";
import { send, useSending } from "../../session/link";
import { useOffer, useSession } from "../../session/store";

/** A field for each sample address of the draft. One inside a skill is not the draft's to change. */
export function AddressNeeds({ needs }: { needs: Need[] }) {
  const own = useSession((state) => state.canvas?.draft.sample_addresses);
  const isOffered = useOffer("set_address") !== undefined;
  if (!useRole("builder") || !isOffered) return null;
  return needs
    .filter(({ kind, name }) => kind === "address" && own?.includes(name))
    .map(({ name }) => <AddressField key={name} sample={name} />);
}

function AddressField({ sample }: { sample: string }) {
  const [url, setUrl] = useKept(`${useSession((state) => state.id)}:address:${sample}`, "");
  const sending = useSending();

  function submit(event: FormEvent) {
    event.preventDefault();
    send({ kind: "set_address", sample, url });
  }

  return (
    <Group component="form" gap={6} align="end" onSubmit={submit}>
      <TextInput
        flex="1 1 220px"
        label="Your address"
        description={`In the place of ${sample}`}
        placeholder="https://"
        inputMode="url"
        value={url}
        onChange={(event) => setUrl(event.target.value)}
      />
      <Button type="submit" disabled={sending || !url.trim()}>
        Use this address
      </Button>
    </Group>
  );
}
