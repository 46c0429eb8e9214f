import { Text } from "@mantine/core";
import { ShieldCheck } from "lucide-react";
import { useRole } from "../access/store";
import type { SummaryCard } from "../contract";
import { useNewest, useOutdated } from "../session/cards";
import { Points } from "../ui/Section";
import { VerdictBadge } from "../ui/VerdictBadge";
import { count } from "../ui/words";
import { ModelNeeds } from "./parts/ModelNeeds";
import { EarlierDraft, Shell } from "./parts/Shell";
import { StepLinks } from "./parts/StepLinks";

export function Summary({ card }: { card: SummaryCard }) {
  const latest = useNewest("summary") === card;
  const outdated = useOutdated(card.hash);
  const publishes = useRole("publisher");
  const contained = card.reads.length + card.writes.length === 0;
  return (
    <Shell
      icon={ShieldCheck}
      tone={card.blockers.length > 0 ? "warn" : undefined}
      title="Review"
      badges={
        <>
          <EarlierDraft hash={card.hash} />
          <VerdictBadge verdict={card.verdict} />
        </>
      }
    >
      <div>
        <div className="prose">{card.headline}</div>
        <Text fz={13} c="dimmed">
          {card.title} · {count(card.steps, "step")}
          {contained && " · reads and changes nothing outside"}
        </Text>
      </div>
      <Points title="It reads from" items={card.reads} />
      <Points title="It changes" color="var(--warn)" items={card.writes} />
      <StepLinks label="Only simulated so far:" ids={card.simulated} />
      <StepLinks label="Reached by no example:" ids={card.unreached} />
      <Points title="Before it can be published" color="var(--bad)" items={card.blockers} />
      {card.not_by.length > 0 && (
        <Points
          title="It needs a second person"
          color="var(--warn)"
          items={[`A publisher other than ${card.not_by.join(" or ")} must approve ${card.hash.slice(0, 12)} here.`]}
        />
      )}
      {latest && !publishes && card.not_by.length === 0 && (
        <Text size="sm" c="dimmed">
          It takes the role publisher to publish it.
        </Text>
      )}
      {latest && !outdated && <ModelNeeds needs={card.needs} />}
    </Shell>
  );
}
