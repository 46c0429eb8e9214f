import type { Input } from "../../contract";
import type { JsonObject } from "../../types";
import { humanise } from "../../ui/format";
import { isFile } from "../values/files";

/** Replaces each `{{name}}` with that input's value, or with its name in brackets if it has none yet. */
export function fillPlaceholders(
  text: string,
  inputs: Record<string, Input>,
  values: JsonObject,
  quote = (as: string) => as,
) {
  return text.replace(/\{\{\s*([^{}\s]+)\s*\}\}/g, (whole, name: string) => {
    if (!Object.hasOwn(inputs, name)) return whole;
    const value = [values[name], inputs[name]?.default].find((each) => each != null && each !== "");
    if (value === undefined) return quote(`[${humanise(name)}]`);
    return quote(isFile(value) ? value.name : typeof value === "object" ? JSON.stringify(value) : String(value));
  });
}

export const escapeMarkdown = (text: string) => text.replace(/[!-/:-@[-`{-~]/g, "\\$&");
