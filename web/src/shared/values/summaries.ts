// Loads large values, which the server sends as summaries (see contract/summaries.py).

import { skipToken, useQuery } from "@tanstack/react-query";
import { createContext, useContext } from "react";
import { apiUrl, get, post } from "../../api/http";
import type { ParsedValue, Summary } from "../../contract";
import type { JsonObject } from "../../types";
import { download, type FileValue, readFile } from "./files";
import { isObject } from "./json";

/** The largest value that the page loads without being asked, or puts in a text area. */
export const MAX_INLINE_BYTES = 1_000_000;

export const isSummary = (value: unknown): value is { $summary: Summary } =>
  isObject(value) &&
  Object.keys(value).length === 1 &&
  isObject(value.$summary) &&
  /^[0-9a-f]{40}$/.test(String(value.$summary.id)) &&
  typeof value.$summary.length === "number" &&
  typeof value.$summary.size === "number";

const valuePath = ({ id }: Summary) => `/values/${id}`;

/** Replaces each summary in a value with the full value. */
export async function expandSummaries(value: unknown): Promise<unknown> {
  if (isSummary(value)) return get(valuePath(value.$summary));
  if (Array.isArray(value)) return Promise.all(value.map(expandSummaries));
  if (!isObject(value)) return value;
  const parts = await Promise.all(Object.values(value).map(expandSummaries));
  return Object.fromEntries(Object.keys(value).map((key, place) => [key, parts[place]]));
}

/** Fetches the rest of a value. A public form provides its own source, because its visitor has no account. */
export interface ValueSource {
  /** `first` limits the number of characters, items or fields. */
  read: (summary: Summary, path: string, first?: number) => Promise<unknown>;
  link: (summary: Summary, path: string, format: string) => string;
  contents: (file: FileValue, path: string) => Promise<unknown>;
  saveRows: (rows: JsonObject[], path: string, format: "csv" | "xlsx") => Promise<void>;
}

export const ValueSourceContext = createContext<ValueSource>({
  read: (summary, _, first) => get(valuePath(summary) + (first ? `?first=${first}` : "")),
  link: (summary, path, format) => apiUrl(`${valuePath(summary)}/${format}?name=${encodeURIComponent(path)}`),
  contents: (file) => readFile(file).then(({ rows, text }) => rows ?? text),
  async saveRows(rows, path, format) {
    const { value } = await post<ParsedValue>(`/read/rows?csv=${format === "csv"}`, { rows });
    download({ ...(value as FileValue), name: `${path}.${format}` });
  },
});

/** Fetches the value behind a summary, unless it is too large to load without being asked. */
export function useFullValue(summary: Summary | undefined, path: string) {
  const source = useContext(ValueSourceContext);
  const small = summary && summary.size <= MAX_INLINE_BYTES;
  return useQuery({
    queryKey: ["value", summary?.id],
    queryFn: small ? () => source.read(summary, path) : skipToken,
    staleTime: Infinity,
  });
}
