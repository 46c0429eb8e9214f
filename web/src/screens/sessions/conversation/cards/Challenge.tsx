import { Stack, Text } from "@mantine/core";
import { MessageCircleQuestion } from "lucide-react";
import type { ChallengeCard } from "../../../../contract";
import { useInLastTurn } from "../../../../shared/session/cards";
import { send, useSending } from "../../../../shared/session/socket";
import { useOffer } from "../../../../shared/session/store";
import { CardBox } from "../../../../ui/CardBox";
import { Choices } from "./Choices";

export function Challenge({ card, seq }: { card: ChallengeCard; seq: number }) {
  const isLatest = useInLastTurn(seq);
  const canSay = useOffer("say") !== undefined;
  const sending = useSending();
  const open = isLatest && card.questions.length > 0;
  return (
    <CardBox
      icon={MessageCircleQuestion}
      tone="warn"
      title={card.questions.length > 0 ? "I need to know more" : "I can't do this as it stands"}
    >
      <div className="prose">{card.reason}</div>
      {card.questions.map(({ text, choices }, index) => (
        <Stack key={index} gap={6} role="group" aria-label={text}>
          <Text size="sm" fw={500} className="prose">
            {text}
          </Text>
          {open && (
            <Choices choices={choices} disabled={!canSay || sending} onPick={(text) => send({ kind: "say", text })} />
          )}
        </Stack>
      ))}
      {open && (
        <Text size="xs" c="dimmed">
          {card.questions.some(({ choices }) => choices.length > 0) ? "Or answer" : "Answer"} in the box below.
        </Text>
      )}
    </CardBox>
  );
}
