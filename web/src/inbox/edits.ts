/** Text is edited as it is, and any other value as JSON. */
export const textOf = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

const sortOf = (value: unknown) => {
  if (Array.isArray(value)) return "a list";
  if (value === null) return "null";
  return { object: "an object", number: "a number", boolean: "true or false" }[typeof value as string] ?? "text";
};

const finite = (_: string, value: unknown) => {
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error("a number is too large");
  return value;
};

/** An edit keeps the sort of value that it replaces, because later steps rely on it. */
export function edited(text: string, before: unknown): unknown {
  if (typeof before === "string") return text;
  let value: unknown;
  try {
    value = JSON.parse(text, finite);
  } catch (error) {
    throw new Error(`The value must be written as JSON: ${(error as Error).message}`);
  }
  if (before !== null && sortOf(value) !== sortOf(before)) {
    throw new Error(`The value must stay ${sortOf(before)}, but is now ${sortOf(value)}.`);
  }
  return value;
}
