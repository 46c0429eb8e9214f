/** A request that failed, with a message for the user. The status is 0 when the server did not answer. */
export class RequestError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

async function request<Reply>(path: string, init?: RequestInit): Promise<Reply> {
  const response = await fetch(`/api${path}`, init).catch(() => {
    throw new RequestError("Sayflow is not answering. Check that it is still running.", 0);
  });
  const body = await response.json().catch(() => null);
  if (response.ok && body !== null) return body;
  throw new RequestError(body?.error ?? `The server's reply could not be used (${response.status}).`, response.status);
}

const withJson = (method: string, body: unknown): RequestInit => ({
  method,
  headers: { "Content-Type": "application/json" },
  body: JSON.stringify(body),
});

export const get = <Reply>(path: string) => request<Reply>(path);
export const post = <Reply>(path: string, body: unknown = {}) => request<Reply>(path, withJson("POST", body));
export const put = <Reply>(path: string, body: unknown) => request<Reply>(path, withJson("PUT", body));
export const remove = <Reply>(path: string) => request<Reply>(path, { method: "DELETE" });
export const upload = <Reply>(path: string, body: Blob | string) =>
  request<Reply>(path, { method: "POST", headers: { "Content-Type": "application/octet-stream" }, body });

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
