import Papa from "papaparse";
import type { JsonObject } from "../types";

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isRows = (value: unknown): value is JsonObject[] =>
  Array.isArray(value) && value.length > 0 && value.every(isObject);

export const isFlatRows = (value: unknown): value is JsonObject[] =>
  isRows(value) && value.every((row) => Object.values(row).every((cell) => typeof cell !== "object" || cell === null));

export const columnsOf = (rows: JsonObject[]) => [...new Set(rows.flatMap(Object.keys))];

/** Text that a spreadsheet would run gets a leading apostrophe. A signed figure or a phone number is no formula. */
const FORMULA = /^(?!([+-][0-9][0-9.,]* ?%?|\+[0-9 ()./-]{7,})$)(\s*[=+\-@]|[\t\r])/;
/** A spreadsheet may split at a semicolon or a tab where we wrote none. */
const AFTER_OTHER_SEPARATOR = /(?<!^)[;\t](?=\s*=)|^;(?=\s*=)/g;

export function toCsv(rows: JsonObject[], { guard = true } = {}): string {
  const fields = columnsOf(rows);
  const cell = (given: unknown) => {
    const value = typeof given === "object" && given !== null ? JSON.stringify(given) : given;
    return guard && typeof value === "string" ? value.replace(AFTER_OTHER_SEPARATOR, "$&'") : value;
  };
  const data = rows.map((row) => fields.map((field) => cell(row[field])));
  return Papa.unparse({ fields, data }, { escapeFormulae: guard && FORMULA, newline: "\n" });
}
