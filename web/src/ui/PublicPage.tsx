import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import { useFetched } from "../api/hooks";
import { publicJson } from "../api/public";
import { Loaded, NotFound } from "./States";

/** Shows its content once the form or chat at this path has said what it is. */
export function PublicPage<Info extends { title: string }>(props: {
  path: string;
  children: (info: Info) => ReactNode;
}) {
  const info = useFetched<Info>(props.path, null, publicJson);
  useDocumentTitle(info.data?.title ?? (info.missing ? "Not found" : "Sayflow"));
  if (info.missing) return <NotFound action={null}>{info.error}</NotFound>;
  return <Loaded from={info}>{props.children}</Loaded>;
}
