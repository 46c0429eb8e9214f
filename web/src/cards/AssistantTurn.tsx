import { Stack, Text } from "@mantine/core";
import type { AssistantTurnCard, Work } from "../contract";
import { Fold } from "../ui/Fold";
import { Points } from "../ui/Section";
import { count, duration, plannerName } from "../ui/words";

function effort(work: Work): string {
  const model = [count(work.model_calls, "model call"), count(work.input_tokens + work.output_tokens, "token")];
  return [plannerName(work.planner), duration(work.milliseconds), ...(work.model_calls > 0 ? model : [])].join(" · ");
}

export function AssistantTurn({ card: { text, work } }: { card: AssistantTurnCard }) {
  return (
    <Stack gap={2} px={4}>
      <div className="prose">{text}</div>
      {work.trace.length > 0 ? (
        <Fold label={effort(work)}>
          <Points title="What it did" items={work.trace} />
        </Fold>
      ) : (
        <Text size="xs" c="dimmed">
          {effort(work)}
        </Text>
      )}
    </Stack>
  );
}
