import { expect, test } from "vitest";
import type { Comparison } from "../../contract";
import { describeCondition } from "./describe";

const is = (left: string, op: Comparison["op"], right: unknown = null) => ({
  left,
  op,
  right,
  ignore_case: false,
  strict: false,
});

test("a condition reads as a sentence and keeps its grouping", () => {
  const either = { any: [is("{{ row.status }}", "!=", "paid"), is("{{ row['Order ID'] }}", "empty")] };
  expect(describeCondition({ all: [is("{{ row.amount }}", ">", 100), either] })).toBe(
    "amount is over 100 and (status is not “paid” or Order ID is empty)",
  );
});
