import { expect, test } from "vitest";
import { boxesOf, edited } from "./editValue";

const VALUES = ["007", '{"a": 1}', 12.5, { amount: [1] }, { order: "007", amount: 5 }, {}, false, null];

test.each(VALUES.map((value) => [value]))("%j survives being opened", (value) => {
  expect(edited(boxesOf(value), value)).toEqual(value);
});

test("named single values get a box each", () => {
  expect(boxesOf({ order: "A-1", amount: 5 })).toEqual({ order: "A-1", amount: "5" });
});

test.each([
  ["12,50", 1.5, "stay a number, written like 1.5"],
  ["[1e999]", [], "too large"],
  ['"12"', 1, "stay a number"],
  ["[]", {}, "stay an object"],
])("%s is refused", (text, before, cause) => {
  expect(() => edited({ Value: text }, before)).toThrow(cause);
});
