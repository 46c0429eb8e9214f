import { type HeaderFields, parseJson, RequestError } from "./http";

/** Sends a request for a public form or chat page. It is a POST if there is a body, and otherwise a GET. */
export async function publicRequest(path: string, body?: unknown, headers?: HeaderFields) {
  const init = body ? { method: "POST", headers, body: JSON.stringify(body) } : undefined;
  const response = await fetch(`/v1/${path}`, init).catch(() => {
    throw new RequestError("The server is not answering.", 0);
  });
  if (response.ok) return response;
  const message = (await response.json().catch(() => null))?.message ?? `It was refused (${response.status}).`;
  throw new RequestError(message, response.status);
}

export const publicJson = async (path: string, body?: unknown, headers?: HeaderFields) =>
  parseJson(await (await publicRequest(path, body, headers)).text());
