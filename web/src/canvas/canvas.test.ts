import { expect, test } from "vitest";
import type { CanvasFrame, StepEvent } from "../contract";
import type { Step } from "../types";
import { layout, type Placed, START } from "./layout";
import { lightsAt } from "./lights";
import { pictureOf } from "./picture";

const step = (id: string, after: string[] = [], steps?: Step[]) => ({ id, after, ...(steps && { steps }) }) as Step;
const placed = (steps: Step[]) => {
  const { nodes } = layout(steps);
  return (id: string) => nodes.find((node) => node.id === id) as Placed;
};
const event = (step: string, status: StepEvent["status"]) => ({ step, status }) as StepEvent;

test("branches sit side by side below their source, on labelled wires", () => {
  const steps = [step("if"), step("yes", ["if.big", "if.huge"]), step("no", ["if.else"])];
  const at = placed(steps);
  expect(at("yes").y).toBeGreaterThan(at("if").y + at("if").height);
  expect(Math.abs(at("yes").x - at("no").x)).toBeGreaterThan(at("yes").width);
  expect(layout(steps).wires.map(({ source, handles }) => [source, ...handles])).toEqual([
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
  const { steps } = pictureOf({ draft, ghost, changes: [] } as unknown as CanvasFrame);
  expect(steps).toEqual([step("each", [], [step("new"), step("old")])]);
});

test("steps light in turn, and a later example does not hide a failure", () => {
  const events = [event("a", "succeeded"), event("b", "failed"), event("a", "skipped"), event("b", "succeeded")];
  const statuses = (played: number) => [...lightsAt(events, played).values()].map(({ status }) => status);
  expect(statuses(0)).toEqual(["running"]);
  expect(statuses(1)).toEqual(["succeeded", "running"]);
  expect(statuses(4)).toEqual(["succeeded", "failed"]);
});
