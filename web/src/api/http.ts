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

/** Uploads with XMLHttpRequest, because `fetch` does not report progress. `onProgress` gets a fraction from 0 to 1. */
export function uploadWithProgress<Reply>(
  path: string,
  body: Blob,
  onProgress: (sent: number) => void,
  stop: AbortSignal,
) {
  return new Promise<Reply>((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", `/api${path}`);
    sending.setRequestHeader("Content-Type", "application/octet-stream");
    sending.setRequestHeader(...keyHeader());
    sending.responseType = "json";
    sending.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 1);
    sending.onloadend = () => {
      const { status, response } = sending;
      if (status === 200 && response) resolve(response);
      else reject(new RequestError(response?.error ?? "It could not be sent, or Sayflow did not answer.", status));
    };
    stop.addEventListener("abort", () => sending.abort());
    sending.send(body);
  });
}

export const isNotFound = (error: unknown) => error instanceof RequestError && error.status === 404;

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

// Browsers send cookies to every port of a host, but keep storage apart. So the cookie is valid only with this key.
const PAGE_KEY = "sayflow.pageKey";

function pageKey() {
  const key = localStorage.getItem(PAGE_KEY) ?? crypto.getRandomValues(new Uint32Array(6)).join("-");
  localStorage.setItem(PAGE_KEY, key);
  return key;
}

const keyHeader = () => ["Sayflow-Page-Key", pageKey()] as const;

/** Returns a URL with the page key in its query, for sockets and downloads, which cannot send headers. */
export const apiUrl = (path: string) => `/api${path}${path.includes("?") ? "&" : "?"}page_key=${pageKey()}`;

// An integer above 2^53, such as a long id, is parsed as a bigint and written back as digits, so it stays exact.
const exactJson = JSON as { rawJSON?: (text: string) => unknown };
const LONG_INTEGER = /(^|[:,[])\s*-?\d{16}/;

/** Resolves once JSON keeps such integers, which takes a polyfill in an older browser. */
export const exactIntegers = exactJson.rawJSON ? Promise.resolve() : import("./jsonPolyfill");

Object.defineProperty(BigInt.prototype, "toJSON", {
  configurable: true,
  value(this: bigint) {
    return exactJson.rawJSON?.(String(this));
  },
});

function reviveBigInt(_: string, value: unknown, { source = "" }: { source?: string } = {}) {
  return typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;
}

/** A reviver is slow, so it is used only where it may be needed. */
export const parseJson = (text: string) => JSON.parse(text, LONG_INTEGER.test(text) ? reviveBigInt : undefined);
