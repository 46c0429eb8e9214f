import { expect, test } from "vitest";
import type { CardFrame } from "../../../contract";
import type { Step } from "../../../types";
import { arrange } from "../canvas/arrange";
import { layout } from "../canvas/layout";
import { groupHandEdits } from "../conversation/HandEdits";

const step = (id: string, after: string[] = [], steps?: Step[]) => ({ id, after, ...(steps && { steps }) }) as Step;

test("hand edits in a row fold into one entry, and keep only the last plan", () => {
  const card = (turn: number, kind: string) => ({ turn, card: { kind, by_hand: true } }) as unknown as CardFrame;
  const edit = (turn: number) => [card(turn, "change_set"), card(turn, "plan")];
  const shown = groupHandEdits([...edit(1), ...edit(2), card(3, "user"), card(4, "change_set")]);
  expect(shown.map(({ frame, edits }) => edits?.length ?? `${frame.card.kind} ${frame.turn}`)).toEqual([
    2,
    "plan 2",
    "user 3",
    1,
  ]);
});

test("a warning about a hand edit outlasts the next edit", () => {
  const card = (turn: number, kind: string) => ({ turn, card: { kind, by_hand: true } }) as unknown as CardFrame;
  const shown = groupHandEdits([card(1, "change_set"), card(1, "notice"), card(2, "change_set")]);
  expect(shown.map(({ frame }) => frame.card.kind)).toEqual(["change_set", "notice", "change_set"]);
});

test("a new step moves no placed one and covers none, and a body grows to hold its steps", () => {
  const { nodes, edges } = layout([step("a"), step("new", ["a"]), step("b", ["new"], [step("inner")])]);
  const places = { a: { x: 500, y: 100 }, b: { x: 500, y: 206 }, inner: { x: 200, y: 300 } };
  const at = Object.fromEntries(arrange(nodes, edges, places).nodes.map((node) => [node.id, node]));
  expect(at).toMatchObject(places);
  expect(at.b).toMatchObject({ width: 520, height: 388 });
  expect(at.new?.y).toBeGreaterThan(206 + 388);
});
