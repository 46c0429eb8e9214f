import { shared } from "../../api/shared";
import type { KnowledgeList } from "../../contract";

export const knowledge = shared<KnowledgeList>("/knowledge");

export const basePath = (base: string) => `/knowledge/${encodeURIComponent(base)}`;
export const documentPath = (base: string, name: string) =>
  `${basePath(base)}/documents?name=${encodeURIComponent(name)}`;
