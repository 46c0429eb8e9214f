import { Badge, Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ResourceList } from "../../contract";
import { AuditSwitch } from "../../shared/resources/AuditSwitch";
import { RESOURCE_NAMES, RESOURCE_STATES } from "../../shared/resources/labels";
import { refreshResources, resourceQuery } from "../../shared/resources/queries";
import { Loaded } from "../../ui/States";

export function AuditSettings() {
  const listed = useQuery({ ...resourceQuery<ResourceList>("/resources"), refetchInterval: 3000 });
  return (
    <Stack gap="xs">
      <Text size="sm" c="dimmed">
        Mark what you have checked and trust. Where several resources fit a plan, it can prefer the audited one.
        Changing a resource takes its mark away.
      </Text>
      <Loaded from={listed}>
        {({ resources }) =>
          resources.length === 0
            ? "Your models, connections, knowledge and skills will be listed here."
            : resources.map(({ kind, name, state, audited }) => (
                <Group key={kind + name} gap="sm" wrap="nowrap">
                  <Text size="sm" flex={1} className="prose">
                    {RESOURCE_NAMES[kind]}: {name}
                  </Text>
                  <Badge color={RESOURCE_STATES[state].color}>{RESOURCE_STATES[state].label}</Badge>
                  <AuditSwitch kind={kind} name={name} audited={audited} onChanged={refreshResources} />
                </Group>
              ))
        }
      </Loaded>
    </Stack>
  );
}
