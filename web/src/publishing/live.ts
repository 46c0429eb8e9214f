// What is published, asked for again by every part that shows it whenever this page may have changed it.
import { create } from "zustand";
import { useFetched } from "../api/hooks";
import { get, put } from "../api/http";
import type { Publication, VersionList } from "../contract";
import { useNewest } from "../session/cards";
import { useSession } from "../session/store";

/** `revoked` holds the endings of keys, so that no curl line with one stays on show. */
export const useChanges = create(() => ({ count: 0, revoked: [] as string[] }));

export const changed = () => useChanges.setState(({ count }) => ({ count: count + 1 }));

const useStamp = () => `${useNewest("publish")?.version} ${useChanges(({ count }) => count)}`;

export function useVersions(wanted = true) {
  const workflowId = useSession((state) => state.session?.workflow_id);
  const path = wanted && workflowId ? `/workflows/${workflowId}/versions` : null;
  return { workflowId, fetched: useFetched<VersionList>(path, useStamp()) };
}

export const usePublication = (path: string) => useFetched<Publication>(`${path}/publication`, useStamp());

export const readPublication = (path: string) => get<Publication>(`${path}/publication`);

export const makeLive = (workflowId: string, version: number | null) =>
  put(`/workflows/${workflowId}/live`, { version }).then(changed);
