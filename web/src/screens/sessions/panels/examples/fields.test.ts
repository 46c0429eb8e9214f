import { expect, test } from "vitest";
import { blankLike, examplesFrom, formFrom } from "./fields";

const NO_SLOTS = { inputs: [], outputs: [] };
const EXAMPLE = {
  inputs: { code: "007", empty: "" },
  expect: { rows: [{ id: "1", total: null }] },
  earlier: [{ inputs: { code: "1" }, replies: { ask: "Hello" } }],
  replies: { "GET https://example.com": { status: 404 } },
};

test("an untouched example comes back exactly, and a blank one is left out", async () => {
  const form = formFrom(EXAMPLE, NO_SLOTS);
  expect(await examplesFrom([form, blankLike(form)])).toEqual([EXAMPLE]);
});

test("two values with one name are refused, not merged", async () => {
  const form = formFrom(EXAMPLE, NO_SLOTS);
  const input = form.input.map((field) => ({ ...field, name: "same" }));
  await expect(examplesFrom([{ ...form, input }])).rejects.toThrow("two values named “same”");
});
