import { expect, test } from "vitest";
import type { StoredFrame } from "../../types";
import { timelineAt } from "./reducer";

const state = { kind: "state", session: { busy: true, offers: [{ action: "stop" }] } };
const notice = { kind: "card", card: { kind: "notice" } };
const frames = (
  [
    [0, state],
    [1, notice],
    [1, state],
    [1, notice],
    [1, state],
    [2, notice],
    [2, state],
  ] as const
).map(([turn, frame], index) => ({ ...frame, turn, seq: index + 1 })) as unknown as StoredFrame[];

test("there is one moment for each turn, with the cards up to its end", () => {
  expect([0, 1, 2].map((turn) => [turn, timelineAt(frames, turn).cards.length])).toEqual([
    [0, 0],
    [1, 2],
    [2, 3],
  ]);
});

test("a moment offers nothing, and is not under way", () => {
  expect(timelineAt(frames, 1).session).toEqual({ busy: false, offers: [] });
});
