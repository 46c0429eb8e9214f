import { expect, test } from "vitest";
import type { CanvasFrame } from "../../contract";
import type { StoredFrame } from "../../types";
import { applyFrame, INITIAL_STATE, stateAtTurn, withEarlierCards } from "./reducer";

const notice = (seq: number): StoredFrame => ({
  kind: "card",
  seq,
  turn: 1,
  epoch: 0,
  card: { kind: "notice", text: "" },
});
const canvas = (seq: number, turn: number, hash: string) => ({ kind: "canvas", seq, turn, hash }) as CanvasFrame;
const run = (seq: number, turn: number, run_id: string): StoredFrame => ({
  kind: "run",
  seq,
  turn,
  run_id,
  events: [],
});
const runsAfter = (...frames: StoredFrame[]) => frames.reduce(applyFrame, INITIAL_STATE).testRuns?.runIds;

test("a frame that comes twice counts once", () => {
  expect([notice(1), notice(2), notice(2), notice(1)].reduce(applyFrame, INITIAL_STATE).cards).toHaveLength(2);
});

test("the runs of one turn make one test, and the next turn's replace them", () => {
  expect(runsAfter(run(1, 1, "a"), run(2, 1, "b"))).toEqual(["a", "b"]);
  expect(runsAfter(run(1, 1, "a"), run(2, 2, "b"))).toEqual(["b"]);
});

test("a test is forgotten when the draft changes, but not when only the ghost does", () => {
  expect(runsAfter(canvas(1, 1, "x"), run(2, 2, "a"), canvas(3, 3, "x"))).toEqual(["a"]);
  expect(runsAfter(canvas(1, 1, "x"), run(2, 2, "a"), canvas(3, 3, "y"))).toBeUndefined();
});

test("earlier cards go in order, and one that was here already is not doubled", () => {
  const timeline = [notice(2), notice(7), notice(8)].reduce(applyFrame, { ...INITIAL_STATE, since: 7 });
  const frames = [notice(1), notice(2), canvas(3, 1, "x"), notice(4)];
  const { cards, since } = withEarlierCards(timeline, { frames, since: 0, last_turn: 1 });
  expect([cards.map(({ seq }) => seq), since]).toEqual([[1, 2, 4, 7, 8], 0]);
  expect(cards[1]).toBe(timeline.cards[0]);
});

const state = { kind: "state", session: { busy: true, offers: [{ action: "stop" }] } };
const noticeFrame = { kind: "card", card: { kind: "notice" } };
const frames = (
  [
    [0, state],
    [1, noticeFrame],
    [1, state],
    [1, noticeFrame],
    [1, state],
    [2, noticeFrame],
    [2, state],
  ] as const
).map(([turn, frame], index) => ({ ...frame, turn, seq: index + 1 })) as unknown as StoredFrame[];

test("there is one moment for each turn, with the cards up to its end", () => {
  expect([0, 1, 2].map((turn) => [turn, stateAtTurn(frames, turn).cards.length])).toEqual([
    [0, 0],
    [1, 2],
    [2, 3],
  ]);
});

test("a moment offers nothing, and is not under way", () => {
  expect(stateAtTurn(frames, 1).session).toEqual({ busy: false, offers: [] });
});
