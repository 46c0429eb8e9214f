import { expect, test } from "vitest";
import type { CardFrame, Offer } from "../../../../contract";
import { retryOf } from "./retry";

const ERROR = { kind: "error" };
const said = (text: string) => ({ kind: "user", text, examples: [] });

test.each([
  ["a goal", [said("Add"), ERROR], ["send_goal", "say"], { kind: "send_goal", goal: "Add", examples: [] }],
  ["a plan", [said("Yes"), ERROR, { kind: "form" }], ["submit_requirements", "say"], { kind: "submit_requirements" }],
  ["a change", [said("Round it"), ERROR], ["run_test", "say"], { kind: "say", text: "Round it" }],
  ["a repair", [{ kind: "test_result" }, ERROR], ["run_test", "say"], { kind: "run_test" }],
  ["samples", [said("Make up sample inputs"), ERROR], ["provide_testdata", "say"], { kind: "provide_testdata" }],
  ["nothing, once more was said", [said("Add"), ERROR, said("Sum")], ["send_goal"], undefined],
  ["nothing, while busy", [said("Add"), ERROR], ["stop"], undefined],
])("asks again for %s", (_, cards, actions, action) => {
  const frames = cards.map((card, seq) => ({ card, seq })) as CardFrame[];
  expect(retryOf(frames, 1, actions.map((name) => ({ action: name })) as Offer[])).toEqual(action);
});
