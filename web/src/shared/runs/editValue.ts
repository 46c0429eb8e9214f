import { parseJson } from "../../api/http";
import type { JsonObject } from "../../types";
import { isObject } from "../values/json";

/** The text of each field, by name. */
export type Boxes = Record<string, string>;

const WHOLE = "Value";

const isSingle = (value: unknown) => typeof value !== "object";
const hasFields = (value: unknown): value is JsonObject =>
  isObject(value) && Object.keys(value).length > 0 && Object.values(value).every(isSingle);
const partsOf = (value: unknown) => Object.entries(hasFields(value) ? value : { [WHOLE]: value });

/** Gives a flat object one field for each key, and any other value a single field. */
export const boxesOf = (value: unknown): Boxes =>
  Object.fromEntries(partsOf(value).map(([name, part]) => [name, textOf(part)]));

export function edited(boxes: Boxes, before: unknown): unknown {
  const parts = Object.fromEntries(partsOf(before).map(([name, part]) => [name, read(name, boxes[name] ?? "", part)]));
  return hasFields(before) ? parts : parts[WHOLE];
}

/** Text is edited as it is, and any other value as JSON. */
const textOf = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

const typeName = (value: unknown) => {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "bigint") return "a number";
  if (value === null) return "null";
  return { object: "an object", number: "a number", boolean: "true or false" }[typeof value as string] ?? "text";
};

const finite = (_: string, value: unknown) => {
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error("a number is too large");
  return value;
};

/** Parses edited text. The value must keep its type, because later steps rely on it. */
function read(name: string, text: string, before: unknown): unknown {
  if (typeof before === "string") return text;
  let value: unknown;
  try {
    value = parseJson(text);
    JSON.stringify(value, finite);
  } catch (error) {
    if (isSingle(before)) throw new Error(`${name} must stay ${typeName(before)}, written like ${before}.`);
    throw new Error(`${name} must be written as JSON: ${(error as Error).message}`);
  }
  if (before !== null && typeName(value) !== typeName(before)) {
    throw new Error(`${name} must stay ${typeName(before)}, but is now ${typeName(value)}.`);
  }
  return value;
}
