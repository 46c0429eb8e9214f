import type { Chat } from "../contract";
import type { JsonObject } from "../types";

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** A POSIX shell line that runs the live version; whatever the inputs hold, it stays data. */
export function curlLine(origin: string, key: string, given: JsonObject, chat: Chat | null): string {
  const inputs = Object.fromEntries(Object.entries(given).filter(([name]) => name !== chat?.message));
  const query = chat ? { query: given[chat.message] || chat.suggestions[0] || "Hello" } : {};
  return [
    `curl ${quoted(`${origin}/v1/${chat ? "chat-messages" : "workflows/run"}`)}`,
    `-H ${quoted(`Authorization: Bearer ${key}`)}`,
    "-H 'Content-Type: application/json'",
    `-d ${quoted(JSON.stringify({ ...query, inputs, user: "me" }))}`,
  ].join(" \\\n  ");
}
