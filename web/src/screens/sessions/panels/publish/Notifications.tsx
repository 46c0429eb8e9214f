import { Button, Group, NativeSelect, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { type SyntheticEvent, useState } from "react";
import { get, put } from "../../../../api/http";
import { useAction } from "../../../../api/query";
import type { ConnectionList } from "../../../../contract";
import { connectionsQuery } from "../../../../shared/resources/queries";
import { ErrorMessage } from "../../../../ui/States";
import { useSettingsForm } from "../../../../ui/useSettingsForm";
import { type PublicationProps, readPublication, refreshPublication } from "./publication";

export function Notifications({ path, publication: { notify } }: PublicationProps) {
  const form = useSettingsForm({
    stored: notify,
    read: async () => (await readPublication(path)).notify,
    refresh: refreshPublication,
  });
  const [webhook, setWebhook] = useState("");
  const mailers = (useQuery(connectionsQuery).data?.connections ?? []).filter(({ kind }) => kind === "smtp");
  const usable = (chosen: string) => (mailers.find(({ name }) => name === chosen) ?? mailers[0])?.name ?? "";
  const mutation = useAction();
  const saved = [notify.mail_to, notify.webhook && "a web address"].filter(Boolean).join(" and ");

  function store(address?: string) {
    mutation.run(async () => {
      await form.save(async ({ mail_to, connection, webhook }) => {
        const { connections } = await get<ConnectionList>("/connections");
        const through = connections.some(({ name }) => name === connection)
          ? connection
          : usable(form.value.connection);
        await put(`${path}/notify`, { mail_to: mail_to.trim(), connection: through, webhook: address ?? webhook });
      });
      setWebhook("");
    });
  }

  function save(event: SyntheticEvent) {
    event.preventDefault();
    store(webhook.trim() || undefined);
  }

  return (
    <form onSubmit={save} className="publish-part">
      <Text size="sm" role="status" className="prose">
        When a run fails or needs someone's decision, {saved ? `a link goes to ${saved}` : "nobody is told"}.
      </Text>
      <div className="pair">
        <TextInput
          label="Mail to"
          value={form.value.mail_to}
          onChange={(event) => form.edit({ mail_to: event.target.value })}
        />
        <NativeSelect
          label="Through"
          value={usable(form.value.connection)}
          data={mailers.length > 0 ? mailers.map(({ name }) => name) : [{ value: "", label: "No mail connection" }]}
          onChange={(event) => form.edit({ connection: event.target.value })}
        />
      </div>
      <TextInput
        label="Post to this web address"
        description="It is kept as a secret, and is not shown again."
        placeholder={notify.webhook ? "Saved. Type another to replace it." : ""}
        autoComplete="off"
        value={webhook}
        onChange={(event) => setWebhook(event.target.value)}
      />
      <ErrorMessage>{mutation.error}</ErrorMessage>
      <Group gap="xs">
        <Button type="submit" variant="default" loading={mutation.isPending}>
          Save notifications
        </Button>
        {notify.webhook && (
          <Button variant="subtle" onClick={() => store("")}>
            Remove the web address
          </Button>
        )}
      </Group>
    </form>
  );
}
