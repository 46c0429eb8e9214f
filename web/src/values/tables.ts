import Papa from "papaparse";
import type { JsonObject } from "../types";

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isRows = (value: unknown): value is JsonObject[] =>
  Array.isArray(value) && value.length > 0 && value.every(isObject);

export const isFlatRows = (value: unknown): value is JsonObject[] =>
  isRows(value) && value.every((row) => Object.values(row).every((cell) => typeof cell !== "object" || cell === null));

export const columnsOf = (rows: JsonObject[]) => [...new Set(rows.flatMap(Object.keys))];

/** Text that a spreadsheet would run gets a leading apostrophe. Numbers, negative ones too, stay numbers. */
const FORMULA = /^(\s*[=+\-@]|[\t\r])/;

export function toCsv(rows: JsonObject[], { guard = true } = {}): string {
  const fields = columnsOf(rows);
  const cell = (value: unknown) => (typeof value === "object" && value !== null ? JSON.stringify(value) : value);
  const data = rows.map((row) => fields.map((field) => cell(row[field])));
  return Papa.unparse({ fields, data }, { escapeFormulae: guard && FORMULA, newline: "\n" });
}

export function downloadCsv(name: string, rows: JsonObject[]) {
  const link = document.createElement("a");
  // Without the byte order mark, Excel misreads accents.
  link.href = URL.createObjectURL(new Blob(["\ufeff", toCsv(rows), "\n"], { type: "text/csv" }));
  link.download = `${name}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}
