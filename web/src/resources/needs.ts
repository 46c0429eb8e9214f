import { useFetched } from "../api/hooks";
import { connections } from "../connections/store";
import type { Need, Needs } from "../contract";
import { useWorkflowPath } from "../editing/change";
import { models } from "../models/store";
import { useSession } from "../session/store";

export const NEED_WORDS: Record<Need["kind"], { badge: string; lack: string }> = {
  model: { badge: "Needs a model", lack: "Its model is not connected" },
  knowledge: { badge: "Needs knowledge", lack: "Its knowledge base is not ready" },
  connection: { badge: "Needs a connection", lack: "Its connection is not ready" },
  secret: { badge: "Needs a secret", lack: "Its secret is not saved" },
  skill: { badge: "Needs a skill", lack: "Its skill is not saved" },
  placeholder: { badge: "Placeholder", lack: "It cannot run here" },
  address: { badge: "Needs your address", lack: "Its address is only a sample" },
  reference: { badge: "Needs a value", lack: "It reads something that its file did not have" },
};

/** What the draft lacks now; absent until that is known, and in the past. */
export function useNeeds(): Need[] | undefined {
  const path = useWorkflowPath();
  const hash = useSession(({ past, canvas }) => (!past && canvas?.draft.steps.length ? canvas.hash : undefined));
  const stamp = JSON.stringify([hash, models.use().data, connections.use().data]);
  return useFetched<Needs>(hash ? `${path}/needs` : null, stamp).data?.needs;
}
