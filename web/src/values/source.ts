// Where the rest of a value comes from. A form's visitor has no account, so the form gives a source of its own.
import { createContext, useContext, useState } from "react";
import { useFetched } from "../api/hooks";
import { get, post } from "../api/http";
import { apiAddress } from "../api/pageKey";
import type { Reading, Summary } from "../contract";
import type { JsonObject } from "../types";
import { download, type FileValue, readFile } from "./files";
import { EASY_BYTES, pathOf } from "./summaries";

/** `path` is the value's place among those shown. */
export interface ValueSource {
  /** With `first`, only so many characters, items or fields. */
  read: (summary: Summary, path: string, first?: number) => Promise<unknown>;
  link: (summary: Summary, path: string, format: string) => string;
  contents: (file: FileValue, path: string) => Promise<unknown>;
  saveRows: (rows: JsonObject[], path: string, format: "csv" | "xlsx") => Promise<void>;
}

export const Source = createContext<ValueSource>({
  read: (summary, _, first) => get(pathOf(summary) + (first ? `?first=${first}` : "")),
  link: (summary, path, format) => apiAddress(`${pathOf(summary)}/${format}?name=${encodeURIComponent(path)}`),
  contents: (file) => readFile(file).then(({ rows, text }) => rows ?? text),
  async saveRows(rows, path, format) {
    const { value } = await post<Reading>(`/read/rows?csv=${format === "csv"}`, { rows });
    download({ ...(value as FileValue), name: `${path}.${format}` });
  },
});

/** The value behind a summary, unless it is too large to take in unasked. Key the component by the summary's id. */
export function useModestValue(summary: Summary | undefined, path: string) {
  const source = useContext(Source);
  const [read] = useState(() => async () => summary && source.read(summary, path));
  return useFetched<unknown>(summary && summary.size <= EASY_BYTES ? summary.id : null, null, read);
}
