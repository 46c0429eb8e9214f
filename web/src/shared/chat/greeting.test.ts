import { expect, test } from "vitest";
import type { Input } from "../../contract";
import { escapeMarkdown, fillPlaceholders } from "./greeting";

const inputs = { first_name: {}, plan: { default: "Free" }, seats: {} } as unknown as Record<string, Input>;

test("a greeting shows values, then defaults, then names, and leaves other braces alone", () => {
  const text = "{{first_name}}, {{ plan }}, {{seats}}, {{other}}";
  expect(fillPlaceholders(text, inputs, { first_name: "$& Ada", plan: "", seats: 0 })).toBe(
    "$& Ada, Free, 0, {{other}}",
  );
  expect(fillPlaceholders(text, inputs, {})).toBe("[First name], Free, [Seats], {{other}}");
});

test("a value stays text in Markdown", () => {
  expect(fillPlaceholders("**{{plan}}**", inputs, { plan: "*a*" }, escapeMarkdown)).toBe("**\\*a\\***");
});
