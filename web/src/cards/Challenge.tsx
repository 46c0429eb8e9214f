import { Button, Group, Stack, Text } from "@mantine/core";
import { MessageCircleQuestion } from "lucide-react";
import type { ChallengeCard } from "../contract";
import { send, useSending } from "../session/link";
import { useOffer, useSession } from "../session/store";
import { Shell } from "./parts/Shell";

export function Challenge({ card, seq }: { card: ChallengeCard; seq: number }) {
  const isLatest = useSession(({ cards }) => cards.at(-1)?.turn === cards.findLast((frame) => frame.seq === seq)?.turn);
  const canSay = useOffer("say") !== undefined;
  const sending = useSending();
  const open = isLatest && card.questions.length > 0;
  return (
    <Shell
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
          {open && choices.length > 0 && (
            <Group gap={6}>
              {choices.map((choice) => (
                <Button
                  key={choice}
                  size="compact-sm"
                  maw="100%"
                  variant="default"
                  disabled={!canSay || sending}
                  onClick={() => send({ kind: "say", text: choice })}
                >
                  {choice}
                </Button>
              ))}
            </Group>
          )}
        </Stack>
      ))}
      {open && (
        <Text size="xs" c="dimmed">
          {card.questions.some(({ choices }) => choices.length > 0) ? "Or answer" : "Answer"} in the box below.
        </Text>
      )}
    </Shell>
  );
}
