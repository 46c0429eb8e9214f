import type { JsonObject } from "../types";

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** A POSIX shell line that runs the live version; whatever the inputs hold, it stays data. */
export function curlLine(origin: string, key: string, inputs: JsonObject): string {
  return [
    `curl ${quoted(`${origin}/v1/workflows/run`)}`,
    `-H ${quoted(`Authorization: Bearer ${key}`)}`,
    "-H 'Content-Type: application/json'",
    `-d ${quoted(JSON.stringify({ inputs, user: "me" }))}`,
  ].join(" \\\n  ");
}
