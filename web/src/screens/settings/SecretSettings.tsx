import { Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { KeyRound, Trash2 } from "lucide-react";
import { useState } from "react";
import { remove } from "../../api/http";
import { NewSecret } from "../../shared/resources/NewSecret";
import { refreshResources, secretPath, secretsQuery } from "../../shared/resources/queries";
import { UsedBy } from "../../shared/resources/UsedBy";
import { Confirm } from "../../ui/Dialog";
import { formatTime } from "../../ui/format";
import { IconButton } from "../../ui/IconButton";
import { RowLabel } from "../../ui/RowLabel";
import { Loaded } from "../../ui/States";

export function SecretSettings() {
  const list = useQuery(secretsQuery);
  const [removing, setRemoving] = useState<string>();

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
                      Saved {formatTime(saved_at)}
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
          <NewSecret taken={secrets.map(({ name }) => name)} onSaved={refreshResources} />
          {removing && (
            <Confirm
              title={`Remove ${removing}?`}
              label="Remove"
              danger
              work={() => remove(secretPath(removing)).then(refreshResources)}
              onClose={() => setRemoving(undefined)}
            >
              Its value cannot be brought back.
              <UsedBy kind="secret" name={removing} />
            </Confirm>
          )}
        </Stack>
      )}
    </Loaded>
  );
}
