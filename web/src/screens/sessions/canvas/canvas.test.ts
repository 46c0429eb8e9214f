import { expect, test } from "vitest";
import type { CanvasFrame, StepEvent } from "../../../contract";
import type { Step } from "../../../types";
import { arrange, arrangeNotes } from "./arrange";
import { graphOf } from "./graph";
import { type LayoutNode, layout, START } from "./layout";
import { statusesAt } from "./statuses";
import { firstView } from "./viewport";

const step = (id: string, after: string[] = [], steps?: Step[]) => ({ id, after, ...(steps && { steps }) }) as Step;
const placed = (steps: Step[]) => {
  const { nodes } = layout(steps);
  return (id: string) => nodes.find((node) => node.id === id) as LayoutNode;
};
const event = (step: string, status: StepEvent["status"]) => ({ step, status }) as StepEvent;

test("branches sit side by side below their source, on labelled wires", () => {
  const steps = [step("if"), step("yes", ["if.big", "if.huge"]), step("no", ["if.else"])];
  const at = placed(steps);
  expect(at("yes").y).toBeGreaterThan(at("if").y + at("if").height);
  expect(Math.abs(at("yes").x - at("no").x)).toBeGreaterThan(at("yes").width);
  expect(layout(steps).edges.map(({ source, handles }) => [source, ...handles])).toEqual([
    [START],
    ["if", "big", "huge"],
    ["if", "else"],
  ]);
});

test("a body lies inside its step, at any depth, and parents come first", () => {
  const steps = [step("outer", [], [step("inner", [], [step("a"), step("b", ["a"])])])];
  const at = placed(steps);
  expect(layout(steps).nodes.map(({ id }) => id)).toEqual([START, "outer", "inner", "a", "b"]);
  for (const child of ["inner", "a", "b"].map(at)) {
    const parent = at(child.parent ?? "");
    expect(Math.min(child.x, child.y)).toBeGreaterThan(0);
    expect(child.x + child.width).toBeLessThan(parent.width);
    expect(child.y + child.height).toBeLessThan(parent.height);
  }
});

test("a broken graph is still drawn", () => {
  const { nodes } = layout([step("a", ["b", "gone", "a"]), step("b", ["a"])]);
  expect(nodes.map(({ x, y }) => Number.isFinite(x + y))).toEqual([true, true, true]);
});

test("a step that the plan removes stays in its body", () => {
  const draft = { steps: [step("each", [], [step("old")])] };
  const ghost = { steps: [step("each", [], [step("new")])] };
  const { steps } = graphOf({ draft, ghost, changes: [] } as unknown as CanvasFrame);
  expect(steps).toEqual([step("each", [], [step("new"), step("old")])]);
});

test("steps light in turn, and a later example does not hide a failure", () => {
  const events = [event("a", "succeeded"), event("b", "failed"), event("a", "skipped"), event("b", "succeeded")];
  const statuses = (played: number) => [...statusesAt(events, played).values()].map(({ status }) => status);
  expect(statuses(0)).toEqual(["running"]);
  expect(statuses(1)).toEqual(["succeeded", "running"]);
  expect(statuses(4)).toEqual(["succeeded", "failed"]);
});

const covering = (nodes: LayoutNode[]) =>
  nodes.flatMap((a, index) =>
    nodes
      .slice(index + 1)
      .filter((b) => a.parent === b.parent && a.x < b.x + b.width && b.x < a.x + a.width)
      .filter((b) => a.y < b.y + b.height && b.y < a.y + a.height)
      .map((b) => [a.id, b.id]),
  );

test("steps placed from left to right keep their places, list their ways out, and part where they collide", () => {
  const { nodes, edges } = layout([step("if"), step("yes", ["if.big"]), step("no", ["if.else"])]);
  const positions = { [START]: { x: 0, y: 0 }, if: { x: 304, y: 0 }, yes: { x: 608, y: 0 }, no: { x: 608, y: 30 } };
  const arranged = arrange(nodes, edges, positions);
  expect([arranged.horizontal, arranged.exits.get("if")]).toEqual([true, ["big", "else"]]);
  expect(arranged.nodes.map(({ x, y }) => [x, y])).toEqual([
    [0, 0],
    [304, 0],
    [608, 0],
    [608, 88],
  ]);
  const { [START]: _, ...withoutStart } = positions;
  expect(arrange(nodes, edges, withoutStart).nodes[0]).toMatchObject({ x: 0, y: 0 });
});

test("steps and notes that are all in one place end up apart, and stay where they ended", () => {
  const ids = ["a", "b", "c", "d", "e"];
  const { nodes, edges } = layout([...ids.map((id) => step(id)), step("each", [], [step("x"), step("y")])]);
  const positions = Object.fromEntries([START, ...ids, "each", "x", "y", "n"].map((id) => [id, { x: 0.1, y: 0.7 }]));
  const steps = arrange(nodes, edges, positions).nodes;
  const notes = ["n", "a", "unplaced"].map((id) => ({ id, text: "Some words" }));
  const all = [...steps, ...arrangeNotes(notes, steps, positions)];
  expect([covering(all), new Set(all.map(({ id }) => id)).size]).toEqual([[], 12]);
  expect(arrange(nodes, edges, Object.fromEntries(steps.map(({ id, x, y }) => [id, { x, y }]))).nodes).toEqual(steps);
});

test("a graph too long to read at once is first shown from its start", () => {
  const { nodes } = layout(Array.from({ length: 60 }, (_, n) => step(`s${n}`, n ? [`s${n - 1}`] : [])));
  const { y, zoom } = firstView(nodes, { width: 800, height: 800 });
  expect(zoom).toBeGreaterThan(0.7);
  expect(y).toBe(104);
});
