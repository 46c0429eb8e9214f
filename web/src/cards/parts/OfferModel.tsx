import { Group, Text } from "@mantine/core";
import { ConnectModel } from "../../models/ConnectModel";
import { models } from "../../models/store";

/** Where the offline planner is stuck, says what a model would add. */
export function OfferModel({ children }: { children: string }) {
  const settings = models.use().data;
  if (!settings || settings.in_use) return null;
  return (
    <Group gap="0 4px">
      <Text size="xs" c="dimmed">
        {children}
      </Text>
      <ConnectModel size="compact-xs" variant="subtle" leftSection={null} />
    </Group>
  );
}
