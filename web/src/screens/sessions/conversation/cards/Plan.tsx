import { Badge, Stack } from "@mantine/core";
import { ClipboardList } from "lucide-react";
import type { PlanCard } from "../../../../contract";
import { latestCard, useLatestCard } from "../../../../shared/session/cards";
import { useOffer, useSession } from "../../../../shared/session/store";
import { Changes } from "../../../../shared/workflow/Changes";
import { KindIcon } from "../../../../shared/workflow/kinds";
import { StepLink, StepLinks } from "../../../../shared/workflow/StepLinks";
import { CardBox } from "../../../../ui/CardBox";
import { Collapsible } from "../../../../ui/Collapsible";
import { BulletList, Section } from "../../../../ui/Section";
import { ModelNeeds } from "../../needs/ModelNeeds";
import { useNeedsSince } from "../../needs/needs";
import { SetupButtons } from "../../needs/SetupButtons";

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
  const waiting = useLatestCard("plan") === card && offered;
  const now = useNeedsSince(seq, useLatestCard("plan") === card) ?? card.needs;
  const needs = waiting ? now : card.needs.filter(({ name }) => now.some((need) => need.name === name));
  // A skill replaces a plan that the user never saw, so listing the changes from that plan would mislead.
  const isFirst = useSession(({ cards, since }) => {
    const earlier = cards.filter((frame) => frame.seq < seq);
    return since === 0 && !latestCard(earlier, "plan") && latestCard(earlier, "checkpoint")?.steps === 0;
  });
  return (
    <CardBox icon={ClipboardList} title={card.title || "The plan"} badges={<Badge>Plan {card.version}</Badge>}>
      {card.changes.length > 0 && !isFirst ? (
        <>
          <Section title="What changes">
            <Changes changes={card.changes} />
            <StepLinks label="Also affected:" ids={card.downstream} />
          </Section>
          <Collapsible label="Every step, after the change">
            <Steps steps={card.steps} />
          </Collapsible>
        </>
      ) : (
        <Steps steps={card.steps} />
      )}
      {card.schedule && <Section title="Schedule">Once published, it runs {card.schedule}.</Section>}
      <BulletList title="Left out" color="var(--bad)" items={card.left_out} />
      <BulletList
        title="Partly met"
        color="var(--warn)"
        items={card.coverage
          .filter(({ lacks }) => lacks)
          .map(({ requirement, lacks }) => `${requirement.replace(/\.$/, "")}. Missing: ${lacks}`)}
      />
      <BulletList title="Check before you approve" color="var(--warn)" items={card.warnings} />
      <BulletList
        title="To connect before it can really run"
        color="var(--warn)"
        items={needs.filter(({ kind }) => !(waiting && kind === "model")).map(({ reason }) => reason)}
      />
      {waiting && <SetupButtons needs={needs} />}
      {waiting && <ModelNeeds needs={card.needs} />}
      <BulletList title="Assumptions" items={card.assumptions} />
      {card.coverage.length > 0 && (
        <Collapsible label="How it covers what you asked for">
          {card.coverage.map(({ requirement, steps, lacks }, index) => (
            <Stack key={index} gap={0}>
              {requirement}
              <StepLinks label={lacks ? "Partly done by" : "Done by"} ids={steps} />
            </Stack>
          ))}
        </Collapsible>
      )}
    </CardBox>
  );
}
