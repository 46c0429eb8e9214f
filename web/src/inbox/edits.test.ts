import { expect, test } from "vitest";
import { edited, textOf } from "./edits";

test.each([["007"], ['{"a": 1}'], [12.5], [{ amount: [1] }], [false], [null]])("%j survives being opened", (value) => {
  expect(edited(textOf(value), value)).toEqual(value);
});

test.each([
  ["12,50", 1, "JSON"],
  ["1e999", 1, "too large"],
  ['"12"', 1, "stay a number"],
  ["[]", {}, "stay an object"],
])("%s is refused", (text, before, cause) => {
  expect(() => edited(text, before)).toThrow(cause);
});
