import { parseJson } from "./json";
import { keyHeader } from "./pageKey";

/** A request that failed, with a message for the user. The status is 0 when the server did not answer. */
export class RequestError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly code?: string,
  ) {
    super(message);
  }
}

async function request<Reply>(path: string, init?: RequestInit): Promise<Reply> {
  const headers = new Headers(init?.headers);
  headers.set(...keyHeader());
  const response = await fetch(`/api${path}`, { ...init, headers }).catch(() => {
    throw new RequestError("Sayflow is not answering. Check that it is still running.", 0);
  });
  const body = await response
    .text()
    .then(parseJson)
    .catch(() => null);
  if (response.ok && body !== null) return body;
  throw new RequestError(
    body?.error ?? `The server's reply could not be used (${response.status}).`,
    response.status,
    body?.code,
  );
}

export type HeaderFields = Record<string, string>;

const withJson = (method: string, body: unknown, headers?: HeaderFields): RequestInit => ({
  method,
  headers: { "Content-Type": "application/json", ...headers },
  body: JSON.stringify(body),
});

export const get = <Reply>(path: string) => request<Reply>(path);
export const post = <Reply>(path: string, body: unknown = {}, headers?: HeaderFields) =>
  request<Reply>(path, withJson("POST", body, headers));
export const put = <Reply>(path: string, body: unknown) => request<Reply>(path, withJson("PUT", body));
export const remove = <Reply>(path: string) => request<Reply>(path, { method: "DELETE" });
export const upload = <Reply>(path: string, body: Blob | string) =>
  request<Reply>(path, { method: "POST", headers: { "Content-Type": "application/octet-stream" }, body });

/** `tell` gets the share that has been sent, which `fetch` does not report. */
export function uploadWithProgress<Reply>(path: string, body: Blob, tell: (sent: number) => void, stop: AbortSignal) {
  return new Promise<Reply>((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", `/api${path}`);
    sending.setRequestHeader("Content-Type", "application/octet-stream");
    sending.setRequestHeader(...keyHeader());
    sending.responseType = "json";
    sending.upload.onprogress = ({ loaded, total }) => tell(total ? loaded / total : 1);
    sending.onloadend = () => {
      const { status, response } = sending;
      if (status === 200 && response) resolve(response);
      else reject(new RequestError(response?.error ?? "It could not be sent, or Sayflow did not answer.", status));
    };
    stop.addEventListener("abort", () => sending.abort());
    sending.send(body);
  });
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
