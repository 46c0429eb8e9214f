import { Badge, Group, Text } from "@mantine/core";
import { GitCompareArrows, Wrench } from "lucide-react";
import type { ChangeSetCard } from "../contract";
import { Fold } from "../ui/Fold";
import { VerdictBadge } from "../ui/VerdictBadge";
import { capitalise } from "../ui/words";
import { Changes } from "./parts/Changes";
import { Shell } from "./parts/Shell";

const RISK_COLORS = { low: "gray", medium: "yellow", high: "red" };

export function ChangeSet({ card }: { card: ChangeSetCard }) {
  const staged = card.revision === null;
  return (
    <Shell
      icon={staged ? Wrench : GitCompareArrows}
      title={staged ? "Proposed repair" : "Canvas updated"}
      badges={staged && <Badge color={RISK_COLORS[card.risk]}>{capitalise(card.risk)} risk</Badge>}
    >
      <div className="prose">{card.reason}</div>
      {card.changes.length > 0 ? (
        <Fold label={card.summary} open={staged}>
          <Changes changes={card.changes} />
        </Fold>
      ) : (
        <Text fz={13} c="dimmed">
          {card.summary}
        </Text>
      )}
      {card.proof && (
        <Group gap="xs" fz={13} c="dimmed">
          Tried on your examples: <VerdictBadge verdict={card.proof} />
        </Group>
      )}
    </Shell>
  );
}
