import { Badge, Stack } from "@mantine/core";
import { ClipboardList } from "lucide-react";
import type { PlanCard } from "../contract";
import { useNeedsSince } from "../resources/needs";
import { newest, useNewest } from "../session/cards";
import { useOffer, useSession } from "../session/store";
import { KindIcon } from "../step/kinds";
import { Fold } from "../ui/Fold";
import { Points, Section } from "../ui/Section";
import { Changes } from "./parts/Changes";
import { MeetNeeds } from "./parts/MeetNeeds";
import { ModelNeeds } from "./parts/ModelNeeds";
import { Shell } from "./parts/Shell";
import { StepLink, StepLinks } from "./parts/StepLinks";

function Steps({ steps }: Pick<PlanCard, "steps">) {
  return (
    <ol className="planned-steps">
      {steps.map((step) => (
        <li key={step.id}>
          <KindIcon kind={step.kind} size={15} />
          <StepLink id={step.id} title={step.title} />
          {step.writes && <Badge color="yellow">Changes something outside</Badge>}
        </li>
      ))}
    </ol>
  );
}

export function Plan({ card, seq }: { card: PlanCard; seq: number }) {
  const offered = useOffer("approve_plan") !== undefined;
  const waiting = useNewest("plan") === card && offered;
  const now = useNeedsSince(seq, useNewest("plan") === card) ?? card.needs;
  const needs = waiting ? now : card.needs.filter(({ name }) => now.some((need) => need.name === name));
  // A skill takes the place of a plan that was never shown, so a comparison with that one says nothing.
  const isFirst = useSession(({ cards, since }) => {
    const earlier = cards.filter((frame) => frame.seq < seq);
    return since === 0 && !newest(earlier, "plan") && newest(earlier, "checkpoint")?.steps === 0;
  });
  return (
    <Shell icon={ClipboardList} title={card.title || "The plan"} badges={<Badge>Plan {card.version}</Badge>}>
      {card.changes.length > 0 && !isFirst ? (
        <>
          <Section title="What changes">
            <Changes changes={card.changes} />
            <StepLinks label="Also affected:" ids={card.downstream} />
          </Section>
          <Fold label="Every step, after the change">
            <Steps steps={card.steps} />
          </Fold>
        </>
      ) : (
        <Steps steps={card.steps} />
      )}
      {card.schedule && <Section title="Schedule">Once published, it runs {card.schedule}.</Section>}
      <Points title="Left out" color="var(--bad)" items={card.left_out} />
      <Points title="Check before you approve" color="var(--warn)" items={card.warnings} />
      <Points
        title="To connect before it can really run"
        color="var(--warn)"
        items={needs.filter(({ kind }) => !(waiting && kind === "model")).map(({ reason }) => reason)}
      />
      {waiting && <MeetNeeds needs={needs} />}
      {waiting && <ModelNeeds needs={card.needs} />}
      <Points title="Assumptions" items={card.assumptions} />
      {card.coverage.length > 0 && (
        <Fold label="How it covers what you asked for">
          {card.coverage.map(({ requirement, steps }, index) => (
            <Stack key={index} gap={0}>
              {requirement}
              <StepLinks label="Done by" ids={steps} />
            </Stack>
          ))}
        </Fold>
      )}
    </Shell>
  );
}
