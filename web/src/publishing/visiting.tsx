import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import { useFetched } from "../api/hooks";
import { type HeaderFields, RequestError } from "../api/http";
import { Loaded, Missing } from "../ui/States";

/** A request by the visitor of a form or a chat page: a GET, or with a body a POST. */
export async function askDoor(path: string, body?: unknown, headers?: HeaderFields) {
  const init = body ? { method: "POST", headers, body: JSON.stringify(body) } : undefined;
  const response = await fetch(`/v1/${path}`, init).catch(() => {
    throw new RequestError("The server is not answering.", 0);
  });
  if (response.ok) return response;
  const message = (await response.json().catch(() => null))?.message ?? `It was refused (${response.status}).`;
  throw new RequestError(message, response.status);
}

export const readDoor = async (path: string, body?: unknown, headers?: HeaderFields) =>
  (await askDoor(path, body, headers)).json();

/** Shows its content once the form or chat at this path has said what it is. */
export function Visited<Info extends { title: string }>(props: { path: string; children: (info: Info) => ReactNode }) {
  const info = useFetched<Info>(props.path, null, readDoor);
  useDocumentTitle(info.data?.title ?? (info.missing ? "Not found" : "Sayflow"));
  if (info.missing) return <Missing action={null}>{info.error}</Missing>;
  return <Loaded from={info}>{props.children}</Loaded>;
}
