import { Group, Stack, Text } from "@mantine/core";
import { KeyRound, Trash2 } from "lucide-react";
import { useMemo, useState } from "react";
import { useFetched } from "../../api/hooks";
import { remove } from "../../api/http";
import type { SecretList } from "../../contract";
import { connections } from "../../shared/resources/connections";
import { models } from "../../shared/resources/models";
import { NewSecret, secretPath } from "../../shared/resources/NewSecret";
import { UsedBy } from "../../shared/resources/UsedBy";
import { Confirm } from "../../ui/Dialog";
import { formatTime } from "../../ui/format";
import { IconButton } from "../../ui/IconButton";
import { RowLabel } from "../../ui/RowLabel";
import { Loaded } from "../../ui/States";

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
          <NewSecret taken={secrets.map(({ name }) => name)} onSaved={changed} />
          {removing && (
            <Confirm
              title={`Remove ${removing}?`}
              label="Remove"
              danger
              work={() => remove(secretPath(removing)).then(changed)}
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
