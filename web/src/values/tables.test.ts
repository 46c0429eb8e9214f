import Papa from "papaparse";
import { expect, test } from "vitest";
import { toCsv } from "./tables";

test.each(["=1+1", "+1+1", "-x", "@SUM(A1)", "\t=1", " =1", "=a\nb"])("%j never becomes a formula", (text) => {
  expect(Papa.parse(toCsv([{ [text]: text }]), { delimiter: ",", newline: "\n" }).data).toEqual([
    [`'${text}`],
    [`'${text}`],
  ]);
});

test("numbers, blanks, nested values and uneven rows are written as they are", () => {
  expect(toCsv([{ a: -2, b: null, c: "+49 151 2345" }, { c: ["x"] }])).toBe('a,b,c\n-2,,+49 151 2345\n,,"[""x""]"');
});
