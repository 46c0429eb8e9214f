import type { CardFrame } from "../contract";

/** A card; or for a run of hand edits, its first card with all their change sets. */
interface Shown {
  frame: CardFrame;
  edits?: CardFrame[];
}

/** Hand edits in a row become one entry. Of the plans carried over them only the last is kept; a warning stays. */
export function foldHandEdits(cards: CardFrame[]): Shown[] {
  const shown: Shown[] = [];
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
