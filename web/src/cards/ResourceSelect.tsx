import { Badge, Box, Group, Text } from "@mantine/core";
import { Blocks } from "lucide-react";
import type { ResourceSelectCard } from "../contract";
import { useNewest } from "../session/cards";
import { useOffer } from "../session/store";
import { humanise } from "../ui/words";
import { ModelNeeds } from "./parts/ModelNeeds";
import { Line, Shell } from "./parts/Shell";

const STATE_COLORS = { ready: "teal", needs_setup: "yellow", missing: "red" };

export function ResourceSelect({ card }: { card: ResourceSelectCard }) {
  const offered = useOffer("confirm_resources") !== undefined;
  const waiting = useNewest("resource_select") === card && offered;
  if (card.resources.length === 0) return <Line icon={Blocks}>This plan needs nothing from your workspace.</Line>;
  return (
    <Shell icon={Blocks} title="From your workspace">
      {card.resources.map(({ kind, name, reason, state }) => (
        <Group key={kind + name} wrap="nowrap" align="flex-start">
          <Box flex={1} miw={0}>
            <Text size="sm" fw={550}>
              {kind === "model" && name === "any" ? "A model" : `${humanise(kind)}: ${name}`}
            </Text>
            <Text fz={13} c="dimmed">
              {reason}
            </Text>
          </Box>
          <Badge color={STATE_COLORS[state]}>{humanise(state)}</Badge>
        </Group>
      ))}
      {waiting && <ModelNeeds needs={card.resources.filter(({ state }) => state === "missing")} />}
    </Shell>
  );
}
