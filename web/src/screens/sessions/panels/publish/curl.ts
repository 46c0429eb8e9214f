import type { SampleRequest } from "../../../../contract";

/** Systems limit a program's arguments; those of the shell's own `printf` have no limit. */
const LONGEST_ARGUMENT = 30_000;

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** A POSIX shell line that runs the live version; whatever the inputs hold, it stays data. */
export function curlLine(origin: string, key: string, { path, body }: SampleRequest): string {
  const data = quoted(JSON.stringify(body));
  const piped = data.length > LONGEST_ARGUMENT;
  return [
    `${piped ? `printf %s ${data} | ` : ""}curl ${quoted(`${origin}/v1/${path}`)}`,
    `-H ${quoted(`Authorization: Bearer ${key}`)}`,
    "-H 'Content-Type: application/json'",
    `-d ${piped ? "@-" : data}`,
  ].join(" \\\n  ");
}

export const uploadLine = (origin: string, key: string, name: string) =>
  `curl ${quoted(`${origin}/v1/files/upload`)} -H ${quoted(`Authorization: Bearer ${key}`)} -F ${quoted(`file=@${JSON.stringify(name)}`)}`;
