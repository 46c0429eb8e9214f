import { Button, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useState } from "react";
import { post, remove } from "../../../../api/http";
import { useAction } from "../../../../api/query";
import type { ApiKey, KeyInfo, SampleRequest, Version } from "../../../../contract";
import { Confirm } from "../../../../ui/Dialog";
import { formatTime } from "../../../../ui/format";
import { Copyable } from "../../../../ui/Section";
import { ErrorMessage, Loaded } from "../../../../ui/States";
import { curlLine, uploadLine } from "./curl";
import { type PublicationProps, refreshPublication, useRevokedKeys } from "./publication";

interface NewKeyProps {
  path: string;
  version: Version;
  label: string;
}

export function NewKey({ path, version, label }: NewKeyProps) {
  const [key, setKey] = useState<string>();
  const revoked = useRevokedKeys((keys) => keys.endings);
  const mutation = useAction();
  const create = () =>
    mutation.run(async () => {
      setKey((await post<ApiKey>(`${path}/keys`)).api_key);
      refreshPublication();
    });

  return key && !revoked.some((ending) => key.endsWith(ending)) ? (
    <>
      <Copyable title="Your key; it is shown only this once" text={key} />
      <CurlLine path={path} version={version.number} apiKey={key} />
    </>
  ) : (
    <>
      <Button
        variant="default"
        w="fit-content"
        loading={mutation.isPending}
        leftSection={<KeyRound size={15} />}
        onClick={create}
      >
        {label}
      </Button>
      <ErrorMessage>{mutation.error}</ErrorMessage>
    </>
  );
}

function CurlLine({ path, version, apiKey }: { path: string; version: number; apiKey: string }) {
  const sample = useQuery({
    queryKey: ["sample-request", path, version],
    queryFn: () => post<SampleRequest>(`${path}/sample-request`),
    staleTime: Infinity, // each request uploads the example's files again
  });
  return (
    <Loaded from={sample}>
      {(request) => (
        <>
          <Copyable title="Try it in a terminal" text={curlLine(location.origin, apiKey, request)} />
          {request.uploads[0] && (
            <Copyable
              title="The example's file is uploaded for a day. For your own, use the id that this gives"
              text={uploadLine(location.origin, apiKey, request.uploads[0])}
            />
          )}
        </>
      )}
    </Loaded>
  );
}

export function Keys({ path, publication, version }: PublicationProps & { version: Version }) {
  const [revoking, setRevoking] = useState<KeyInfo>();
  async function revoke({ id, ends_with }: KeyInfo) {
    await remove(`${path}/keys/${id}`);
    useRevokedKeys.setState(({ endings }) => ({ endings: [...endings, ends_with] }));
    refreshPublication();
  }

  return (
    <>
      <Text size="sm">A key runs this workflow and no other, from your code or from an assistant.</Text>
      {publication.keys.map((key) => (
        <Group key={key.id} justify="space-between" wrap="nowrap">
          <Text size="sm">
            Key …{key.ends_with}, made {formatTime(key.made_at)}
          </Text>
          <Button
            size="compact-sm"
            variant="default"
            aria-label={`Revoke the key ending in ${key.ends_with}`}
            onClick={() => setRevoking(key)}
          >
            Revoke
          </Button>
        </Group>
      ))}
      <NewKey path={path} version={version} label="Create an API key" />
      <Copyable title="For assistants (MCP), with the key as a Bearer token" text={`${location.origin}/v1/mcp`} />
      {revoking && (
        <Confirm
          title={`Revoke the key …${revoking.ends_with}?`}
          label="Revoke it"
          danger
          work={() => revoke(revoking)}
          onClose={() => setRevoking(undefined)}
        >
          Whatever uses it stops working at once. This cannot be undone.
        </Confirm>
      )}
    </>
  );
}
