import { Button, Group, PasswordInput, Select, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { type SyntheticEvent, useState } from "react";
import { post } from "../../api/http";
import { useAction } from "../../api/query";
import type { ConnectRequest, ConnectResult, ProviderOffer, ProviderOffers } from "../../contract";
import { ConnectModel } from "../../shared/resources/ConnectModel";
import { ModelTestResult } from "../../shared/resources/ModelTestResult";
import { modelsQuery, refreshResources, resourceQuery } from "../../shared/resources/queries";
import { ErrorMessage } from "../../ui/States";

const hostOf = ({ base_url }: ProviderOffer) => base_url.split("/")[2] ?? "an unreadable address";

/** Connects a model in one step. A pasted key stays in memory, and goes only to a provider that is named on screen. */
export function QuickConnect() {
  const settings = useQuery(modelsQuery).data;
  const providers = useQuery(resourceQuery<ProviderOffers>("/models/providers")).data?.providers;
  const [key, setKey] = useState("");
  const [request, setRequest] = useState<ConnectRequest>();
  const [result, setResult] = useState<ConnectResult>();
  const mutation = useAction();
  if (!settings || !providers || (settings.in_use && !result)) return null;

  const words = key.split(/[^\w-]+/); // It may be pasted with a name or quotes around it.
  const maker = providers.find(({ key_prefixes }) => key_prefixes.some((one) => words.some((w) => w.startsWith(one))));
  const isAsking = key.trim() !== "" && !maker;

  function connect(next: ConnectRequest) {
    mutation.run(async () => {
      setRequest(next);
      if (!next.model) setResult(undefined);
      const answer = await post<ConnectResult>("/models/connect", next);
      setResult({ ...answer, models: next.model && result ? result.models : answer.models });
      await refreshResources();
    });
  }
  function forget() {
    setResult(undefined);
    if (!mutation.isPending) mutation.reset();
  }
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (maker) connect({ provider: maker.name, key });
  }
  const choice = (label: string, next: ConnectRequest, detail: string) => (
    <Button
      key={label}
      variant="default"
      size="xs"
      h="auto"
      py={6}
      disabled={mutation.isPending}
      onClick={() => connect(next)}
    >
      <Stack gap={3} align="flex-start">
        {label}
        <Text span fz={11} lh={1.2} c="dimmed">
          {detail}
        </Text>
      </Stack>
    </Button>
  );

  return (
    <Stack component="section" aria-labelledby="quick-connect" className="surface" p="md" gap="sm">
      <Title id="quick-connect" order={2} size="h6">
        {settings.in_use ? `Connected to ${settings.in_use.model}` : "Connect a model, to build anything else"}
      </Title>
      {!settings.in_use && (
        <>
          <Group component="form" gap="xs" onSubmit={submit}>
            <PasswordInput
              flex="1 1 240px"
              aria-label="Provider's key"
              placeholder="Paste a provider's API key"
              autoComplete="off"
              value={key}
              onChange={(event) => {
                setKey(event.target.value);
                forget();
              }}
            />
            {maker && (
              <Button type="submit" disabled={mutation.isPending}>
                Connect to {maker.title}
              </Button>
            )}
          </Group>
          {isAsking && <Text size="sm">Whose key is this? It is sent only to the one that you choose.</Text>}
          <Group gap="xs">
            {providers.map((offer) => {
              const { name: provider, title, needs_key, key_variable } = offer;
              if (isAsking) return needs_key && choice(title, { provider, key }, hostOf(offer));
              if (!needs_key) return choice(`Use ${title}`, { provider }, hostOf(offer));
              const accepted = { provider, key_from_environment: true };
              return key_variable && choice(`Use ${key_variable}`, accepted, hostOf(offer));
            })}
            <ConnectModel size="xs" variant="subtle" leftSection={null} onSaved={forget}>
              Connect a model by address
            </ConnectModel>
          </Group>
        </>
      )}
      {result && request && (
        <Select
          label="Model"
          searchable
          allowDeselect={false}
          limit={200}
          data={[...new Set(result.models)]}
          value={mutation.isPending ? request.model : result.model}
          disabled={mutation.isPending}
          onChange={(model) => model && connect({ ...request, model })}
        />
      )}
      {mutation.isPending ? (
        <Text role="status" size="sm" c="dimmed">
          Testing it with a prompt of about 8,000 tokens…
        </Text>
      ) : (
        result && <ModelTestResult test={result.test} />
      )}
      <ErrorMessage>{mutation.error}</ErrorMessage>
    </Stack>
  );
}
