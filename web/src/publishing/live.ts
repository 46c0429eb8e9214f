// The open workflow's versions, asked for again whenever this page may have changed what is live.
import { create } from "zustand";
import { useFetched } from "../api/hooks";
import { put } from "../api/http";
import type { VersionList } from "../contract";
import { useNewest } from "../session/cards";
import { useSession } from "../session/store";

const useSwitches = create(() => ({ count: 0 }));

export function useVersions(wanted = true) {
  const workflowId = useSession((state) => state.session?.workflow_id);
  const stamp = `${useNewest("publish")?.version} ${useSwitches(({ count }) => count)}`;
  return {
    workflowId,
    fetched: useFetched<VersionList>(wanted && workflowId ? `/workflows/${workflowId}/versions` : null, stamp),
  };
}

export async function makeLive(workflowId: string, version: number | null) {
  await put(`/workflows/${workflowId}/live`, { version });
  useSwitches.setState(({ count }) => ({ count: count + 1 }));
}
