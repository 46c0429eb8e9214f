import { Stack, Text } from "@mantine/core";
import type { CardFrame } from "../../../contract";
import { Changes } from "../../../shared/workflow/Changes";
import { Collapsible } from "../../../ui/Collapsible";
import { count } from "../../../ui/format";

/** A single card, or the first card of consecutive hand edits with all their change sets. */
interface Entry {
  frame: CardFrame;
  edits?: CardFrame[];
}

/** Groups consecutive hand edits into one entry. Only the last refreshed plan is kept, and warnings stay visible. */
export function groupHandEdits(cards: CardFrame[]): Entry[] {
  const shown: Entry[] = [];
  let run: { edits: CardFrame[]; end: number } | undefined;
  for (const frame of cards) {
    if (frame.card.kind === "change_set" && frame.card.by_hand) {
      const caused = shown.slice(run?.end ?? shown.length).map(({ frame }) => frame.card.kind);
      if (!run || (caused.includes("notice") && !caused.includes("plan"))) {
        run = { edits: [], end: shown.length + 1 };
        shown.push({ frame, edits: run.edits });
      }
      shown.length = run.end;
      run.edits.push(frame);
    } else {
      if (frame.turn !== run?.edits.at(-1)?.turn) run = undefined;
      shown.push({ frame });
    }
  }
  return shown;
}

/** Shows consecutive hand edits as one line of the conversation. */
export function HandEdits({ edits }: { edits: CardFrame[] }) {
  const cards = edits.flatMap(({ card }) => (card.kind === "change_set" ? [card] : []));
  const last = cards.at(-1);
  return (
    <article className="card" data-card="hand_edits" data-seq={edits.at(-1)?.seq}>
      <Collapsible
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
      </Collapsible>
    </article>
  );
}
