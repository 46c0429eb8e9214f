import { Stack, Text } from "@mantine/core";
import { Changes } from "../cards/parts/Changes";
import type { CardFrame } from "../contract";
import { Fold } from "../ui/Fold";
import { count } from "../ui/words";

/** A run of hand edits, as one line of the chat. */
export function HandEdits({ edits }: { edits: CardFrame[] }) {
  const cards = edits.flatMap(({ card }) => (card.kind === "change_set" ? [card] : []));
  const last = cards.at(-1);
  return (
    <article className="card" data-card="hand_edits" data-seq={edits.at(-1)?.seq}>
      <Fold
        label={
          <Text span inherit truncate>
            {count(cards.length, "edit")} by hand · {cards.length > 1 && "Last: "}
            {last?.summary}
          </Text>
        }
      >
        {cards.map((card) => (
          <Stack key={card.revision} gap={4}>
            <Text size="xs" c="dimmed">
              Revision {card.revision} · {card.reason}
            </Text>
            <Changes changes={card.changes} />
          </Stack>
        ))}
      </Fold>
    </article>
  );
}
