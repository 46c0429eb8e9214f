import { Stack, Text } from "@mantine/core";
import { Bookmark, CircleCheck, GraduationCap, Info } from "lucide-react";
import {
  type AssistantTurnCard,
  type BuildLearningCard,
  type CheckpointCard,
  type DecisionCard,
  LOCAL_ACTOR,
  type NoticeCard,
  type PlannerTrace,
  type UserCard,
} from "../../../../contract";
import { ExampleView } from "../../../../shared/examples/ExampleView";
import { useOutdated } from "../../../../shared/session/cards";
import { describeParameters, Parameters } from "../../../../shared/workflow/Parameters";
import { CardBox, CardLine } from "../../../../ui/CardBox";
import { Collapsible } from "../../../../ui/Collapsible";
import { count, formatDuration, plannerName } from "../../../../ui/format";
import { BulletList } from "../../../../ui/Section";

export function User({ card }: { card: UserCard }) {
  return (
    <div className="said">
      <div className="prose">{card.text}</div>
      {card.examples.length > 0 && (
        <Collapsible label={count(card.examples.length, "example")}>
          {card.examples.map((example, index) => (
            <ExampleView key={index} example={example} />
          ))}
        </Collapsible>
      )}
    </div>
  );
}

function effort(work: PlannerTrace): string {
  const model = [count(work.model_calls, "model call"), count(work.input_tokens + work.output_tokens, "token")];
  return [plannerName(work.planner), formatDuration(work.milliseconds), ...(work.model_calls > 0 ? model : [])].join(
    " · ",
  );
}

export function AssistantTurn({ card: { text, work } }: { card: AssistantTurnCard }) {
  return (
    <Stack gap={2} px={4}>
      <div className="prose">{text}</div>
      {work.trace.length > 0 ? (
        <Collapsible label={effort(work)}>
          <BulletList title="What it did" items={work.trace} />
        </Collapsible>
      ) : (
        <Text size="xs" c="dimmed">
          {effort(work)}
        </Text>
      )}
    </Stack>
  );
}

export function Notice({ card }: { card: NoticeCard }) {
  return <CardLine icon={Info}>{card.text}</CardLine>;
}

export function Checkpoint({ card }: { card: CheckpointCard }) {
  if (card.steps === 0) return null;
  return <CardLine icon={Bookmark}>Checkpoint saved ({count(card.steps, "step")}), so you can go back.</CardLine>;
}

export function Decision({ card }: { card: DecisionCard }) {
  const outdated = useOutdated(card.hash ?? "") && card.hash !== null;
  return (
    <CardLine icon={CircleCheck}>
      {card.text}
      {card.actor !== LOCAL_ACTOR && ` · ${card.actor}`}
      {outdated && " · no longer applies, as the draft has changed"}
    </CardLine>
  );
}

export function BuildLearning({ card }: { card: BuildLearningCard }) {
  const contents = `${count(card.steps, "step")} and ${count(card.examples, "example")}`;
  if (card.saved_version !== null) {
    return (
      <CardLine icon={GraduationCap}>
        Saved as the skill “{card.name}”, version {card.saved_version}, with {contents}.{" "}
        {card.parameters.length > 0 ? `Its parameters: ${describeParameters(card.parameters)}.` : card.unlifted}
      </CardLine>
    );
  }
  return (
    <CardBox icon={GraduationCap} title="Keep this as a skill?">
      <Text size="sm">Its {contents} would be used to build similar goals, with no model.</Text>
      <Parameters parameters={card.parameters} />
    </CardBox>
  );
}
