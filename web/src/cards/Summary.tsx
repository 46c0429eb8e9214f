import { Text } from "@mantine/core";
import { ShieldCheck } from "lucide-react";
import { useRole } from "../access/store";
import type { SummaryCard } from "../contract";
import { useReview } from "../resources/needs";
import { useNewest, useOutdated } from "../session/cards";
import { useSession } from "../session/store";
import { Points } from "../ui/Section";
import { VerdictBadge } from "../ui/VerdictBadge";
import { count } from "../ui/words";
import { AddressNeeds } from "./parts/AddressNeeds";
import { MeetNeeds } from "./parts/MeetNeeds";
import { ModelNeeds } from "./parts/ModelNeeds";
import { EarlierDraft, Shell } from "./parts/Shell";
import { StepLinks } from "./parts/StepLinks";

function titleOf({ blockers, verdict, not_by, simulated }: SummaryCard, outdated: boolean) {
  if (outdated) return "Review";
  if (blockers.length > 0) return "Not ready to publish";
  return verdict === "passed" && not_by.length + simulated.length === 0
    ? "Ready to publish"
    : "Review before you publish";
}

export function Summary({ card, seq }: { card: SummaryCard; seq: number }) {
  const latest = useNewest("summary") === card;
  const outdated = useOutdated(card.hash);
  const followsTest = useSession(
    ({ cards }) => cards.findLast((frame) => frame.seq < seq)?.card.kind === "test_result",
  );
  const { needs, blockers } = useReview(card, latest);
  const publishes = useRole("publisher");
  const contained = card.reads.length + card.writes.length === 0;
  return (
    <Shell
      icon={ShieldCheck}
      tone={blockers.length > 0 ? "warn" : undefined}
      title={titleOf({ ...card, blockers }, outdated)}
      badges={
        <>
          <EarlierDraft hash={card.hash} />
          <VerdictBadge verdict={card.verdict} />
        </>
      }
    >
      <div>
        {!followsTest && <div className="prose">{card.headline}</div>}
        <Text fz={13} c="dimmed">
          {card.title} · {count(card.steps, "step")}
          {contained && " · reads and changes nothing outside"}
        </Text>
      </div>
      <Points title="It reads from" items={card.reads} />
      <Points title="It changes" color="var(--warn)" items={card.writes} />
      <StepLinks label="Only simulated so far:" ids={card.simulated} />
      <StepLinks label="Reached by no example:" ids={card.unreached} />
      <Points title="Before it can be published" color="var(--bad)" items={blockers} />
      {card.not_by.length > 0 && (
        <Points
          title="It needs a second person"
          color="var(--warn)"
          items={[`A publisher other than ${card.not_by.join(" or ")} must approve this draft here.`]}
        />
      )}
      {latest && !publishes && card.not_by.length === 0 && (
        <Text size="sm" c="dimmed">
          Only a publisher can publish it.
        </Text>
      )}
      {latest && !outdated && (
        <>
          <AddressNeeds needs={card.needs} />
          <MeetNeeds needs={needs} />
          <ModelNeeds needs={card.needs} />
        </>
      )}
    </Shell>
  );
}
