import Papa from "papaparse";
import type { JsonObject } from "../../types";

export const isEqual = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isRows = (value: unknown): value is JsonObject[] =>
  Array.isArray(value) && value.length > 0 && value.every(isObject);

export const isFlatRows = (value: unknown): value is JsonObject[] =>
  isRows(value) && value.every((row) => Object.values(row).every((cell) => typeof cell !== "object" || cell === null));

export const columnsOf = (rows: JsonObject[]) => [...new Set(rows.flatMap(Object.keys))];

/** Formats rows for editing in a text area. The server writes the CSV files that are downloaded. */
export function toCsv(rows: JsonObject[]): string {
  const fields = columnsOf(rows);
  return Papa.unparse({ fields, data: rows.map((row) => fields.map((field) => row[field])) }, { newline: "\n" });
}

// These paths are spelt as the server spells them in a mismatch.
export const memberPath = (path: string, key: string) => (path ? `${path}.${key}` : key);
export const itemPath = (path: string, index: number) => `${path}[${index}]`;
