import { Badge, Group } from "@mantine/core";
import { MessageCircleQuestion, Wrench } from "lucide-react";
import type { ChangeSetCard } from "../contract";
import { NewResults } from "../examples/NewResults";
import { useOffer, useSession } from "../session/store";
import { Fold } from "../ui/Fold";
import { VerdictBadge } from "../ui/VerdictBadge";
import { count } from "../ui/words";
import { Changes } from "./parts/Changes";
import { Shell } from "./parts/Shell";

const RISK_COLORS = { low: "gray", medium: "yellow", high: "red" };

export function ChangeSet({ card }: { card: ChangeSetCard }) {
  const asked = useOffer("accept_outputs")?.arguments.hash === card.hash;
  const waiting = useSession(({ session }) =>
    session?.offers.some((offer) => offer.arguments.hash === card.hash && offer.action === "approve_repair"),
  );
  const canvas = useSession((state) => state.canvas);
  if (asked && canvas?.ghost) {
    return (
      <Shell icon={MessageCircleQuestion} tone="warn" title={card.reason}>
        <NewResults draft={canvas.draft} proposed={canvas.ghost} />
      </Shell>
    );
  }
  if (card.revision !== null) {
    return (
      <Fold label={`${card.reason} · ${count(card.changes.length, "change")}`}>
        <div className="prose">{card.summary}</div>
        <Changes changes={card.changes} />
      </Fold>
    );
  }
  return (
    <Shell
      icon={Wrench}
      title={card.reason}
      badges={waiting && <Badge color={RISK_COLORS[card.risk]}>Proposed · {card.risk} risk</Badge>}
    >
      <Changes changes={card.changes} />
      {card.proof && (
        <Group gap="xs" fz={13} c="dimmed">
          Tried on your examples: <VerdictBadge verdict={card.proof} />
        </Group>
      )}
    </Shell>
  );
}
