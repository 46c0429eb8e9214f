// Loads large values, which the server sends as summaries (see contract/summaries.py).

import { skipToken, useQuery } from "@tanstack/react-query";
import { createContext, useContext } from "react";
import { apiUrl, get, post } from "../../api/http";
import { publicJson, publicRequest } from "../../api/public";
import type { ParsedValue, Preview, Summary } from "../../contract";
import type { JsonObject } from "../../types";
import { download, type FileValue, MEDIA_NAME, previewFile, saveBlob } from "./files";
import { isObject } from "./json";

/** The largest value that the page loads without being asked, or puts in a text area. */
export const MAX_INLINE_BYTES = 1_000_000;
/** The same for pictures and sound, and for values that hold files, which say nothing until they are loaded. */
const MAX_MEDIA_BYTES = 12_000_000;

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

/** Fetches the rest of a value. A public page provides its own source, because its visitor has no account. */
export interface ValueSource {
  /** `first` limits the number of characters, items or fields. */
  read: (summary: Summary, path: string, first?: number) => Promise<unknown>;
  link: (summary: Summary, path: string, format: string) => string;
  preview: (file: FileValue, path: string) => Promise<Preview>;
  saveRows: (rows: JsonObject[], path: string, format: "csv" | "xlsx") => Promise<void>;
}

export const ValueSourceContext = createContext<ValueSource>({
  read: (summary, _, first) => get(valuePath(summary) + (first ? `?first=${first}` : "")),
  link: (summary, path, format) => apiUrl(`${valuePath(summary)}/${format}?name=${encodeURIComponent(path)}`),
  preview: previewFile,
  async saveRows(rows, path, format) {
    const { value } = await post<ParsedValue>(`/read/rows?csv=${format === "csv"}`, { rows });
    download({ ...(value as FileValue), name: `${path}.${format}` });
  },
});

/** The source of the outputs under an address in /v1. */
export function publicSource(outputs: string): ValueSource {
  const at = (format: string, path: string, first = 0) =>
    `${outputs}/${format}?${new URLSearchParams({ path, first: String(first) })}`;
  return {
    read: (_, path, first) => publicJson(at("value", path, first)),
    link: (_, path, format) => `/v1/${at(format, path)}`,
    preview: (_, path) => publicJson(at("preview", path)),
    saveRows: async (_, path, format) =>
      saveBlob(await (await publicRequest(at(format, path))).blob(), `${path}.${format}`),
  };
}

/** Fetches the value behind a summary, unless it is too large to load without being asked. */
export function useFullValue(summary: Summary | undefined, path: string, asked = false) {
  const source = useContext(ValueSourceContext);
  const isMedia = summary?.has_files || MEDIA_NAME.test(summary?.name ?? "");
  const wanted = summary && (asked || summary.size <= (isMedia ? MAX_MEDIA_BYTES : MAX_INLINE_BYTES));
  return useQuery({
    queryKey: ["value", summary?.id],
    queryFn: wanted ? () => source.read(summary, path) : skipToken,
    staleTime: Infinity,
  });
}
