import { useDocumentTitle } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { isNotFound } from "../api/http";
import { publicJson } from "../api/public";
import { Loaded, NotFound } from "./States";

/** Loads the description of a public form or chat, and then renders its children with it. */
export function PublicPage<Info extends { title: string }>(props: {
  path: string;
  children: (info: Info) => ReactNode;
}) {
  const info = useQuery<Info>({ queryKey: ["public", props.path], queryFn: () => publicJson(props.path) });
  const missing = isNotFound(info.error);
  useDocumentTitle(info.data?.title ?? (missing ? "Not found" : "Sayflow"));
  if (missing) return <NotFound action={null}>{info.error?.message}</NotFound>;
  return <Loaded from={info}>{props.children}</Loaded>;
}
