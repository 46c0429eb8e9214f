// Queries for the workspace's models, connections, knowledge and secrets.

import { put } from "../../api/http";
import { apiQuery, refresh } from "../../api/query";
import type { ConnectionList, KnowledgeList, ModelChoice, ModelSettings, SecretList } from "../../contract";

const GROUP = "resources";

/** Another tab or the command line can change resources, so they are refetched when the window gets the focus. */
export const resourceQuery = <Data>(path: string | null) => ({
  ...apiQuery<Data>(path, GROUP),
  refetchOnWindowFocus: true,
});

/** Refetches every resource query, because a change to one kind affects the secrets and what workflows need. */
export const refreshResources = () => refresh({ queryKey: [GROUP] });

export const modelsQuery = { ...resourceQuery<ModelSettings>("/models"), gcTime: Infinity };
export const connectionsQuery = { ...resourceQuery<ConnectionList>("/connections"), gcTime: Infinity };
export const knowledgeQuery = { ...resourceQuery<KnowledgeList>("/knowledge"), gcTime: Infinity };
export const secretsQuery = resourceQuery<SecretList>("/secrets");

export const modelPath = (name: string) => `/models/saved/${encodeURIComponent(name)}`;
export const connectionPath = (name: string) => `/connections/${encodeURIComponent(name)}`;
export const secretPath = (name: string) => `/secrets/${encodeURIComponent(name)}`;
export const basePath = (base: string) => `/knowledge/${encodeURIComponent(base)}`;
export const documentPath = (base: string, name: string) =>
  `${basePath(base)}/documents?name=${encodeURIComponent(name)}`;

export const chooseModel = (choice: ModelChoice) => put("/models/choice", choice).then(refreshResources);

export const plannerOf = ({ in_use, offline }: ModelSettings) => (in_use && !offline ? in_use.model : "offline");
