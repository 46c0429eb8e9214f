import type { SampleRequest } from "../../../../contract";

/** The system limits the size of a program's arguments. The shell's built-in `printf` has no such limit. */
const LONGEST_ARGUMENT = 30_000;

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** Returns a POSIX shell command that runs the live version, with the inputs safely quoted. */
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
