import { Badge, Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { apiQuery } from "../../api/query";
import type { ExtraList } from "../../contract";
import { Copyable } from "../../ui/Section";
import { Loaded } from "../../ui/States";

export function ExtraSettings() {
  const listed = useQuery({ ...apiQuery<ExtraList>("/extras"), refetchOnWindowFocus: true });
  return (
    <Loaded from={listed}>
      {({ extras }) =>
        extras.map(({ name, purpose, installed, command }) => (
          <Stack key={name} gap={4} role="group" aria-label={name}>
            <Group gap="sm" wrap="nowrap">
              <Text size="sm" flex={1}>
                <b>{name}</b> · {purpose}
              </Text>
              <Badge color={installed ? "teal" : "gray"}>{installed ? "Installed" : "Not installed"}</Badge>
            </Group>
            {!installed && <Copyable title="Run this on the server's machine" text={command} />}
          </Stack>
        ))
      }
    </Loaded>
  );
}
