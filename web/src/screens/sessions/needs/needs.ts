import { useWindowEvent } from "@mantine/hooks";
import { useMemo } from "react";
import { create } from "zustand";
import { useFetched, usePolling } from "../../../api/hooks";
import type { Need, Needs, PlanNeeds, SummaryCard } from "../../../contract";
import { connections } from "../../../shared/resources/connections";
import { knowledge } from "../../../shared/resources/knowledge";
import { models } from "../../../shared/resources/models";
import { useOutdated } from "../../../shared/session/cards";
import { useWorkflowPath } from "../../../shared/session/edits";
import { useOffer, useSession } from "../../../shared/session/store";

export const NEED_LABELS: Record<Need["kind"], { badge: string; lack: string }> = {
  model: { badge: "Needs a model", lack: "Its model is not connected" },
  knowledge: { badge: "Needs knowledge", lack: "Its knowledge base is not ready" },
  connection: { badge: "Needs a connection", lack: "Its connection is not ready" },
  secret: { badge: "Needs a secret", lack: "Its secret is not saved" },
  skill: { badge: "Needs a skill", lack: "Its skill is not saved" },
  placeholder: { badge: "Placeholder", lack: "It cannot run here" },
  address: { badge: "Needs your address", lack: "Its address is only a sample" },
  reference: { badge: "Needs a value", lack: "It reads something that its file did not have" },
};

export const LOOK_AGAIN_MS = 3000;

/** One clock for all that show needs, so that they change together. */
const usePeriod = create(() => 0);
const tick = () => usePeriod.setState(Math.floor(Date.now() / LOOK_AGAIN_MS));

/** What is missing may be added in this tab, in another, or on the command line. */
function useCurrent<Data extends Needs & Partial<PlanNeeds>>(path: string | null, hash?: string) {
  const stock = [models.use().data, connections.use().data, knowledge.use().data, usePeriod()];
  const { data, reload } = useFetched<Data>(
    path,
    useMemo(() => ({}), [hash, ...stock]),
  );
  const lacks =
    data?.needs.some(({ kind }) => kind !== "placeholder" && kind !== "reference") ||
    data?.resources?.some(({ state }) => state !== "ready");
  useWindowEvent("focus", reload);
  usePolling(tick, lacks ? LOOK_AGAIN_MS : null);
  return useMemo(() => data, [JSON.stringify(data)]);
}

/** What the draft lacks now; absent until that is known, and in the past. */
export function useNeeds(wanted = true): Need[] | undefined {
  const path = useWorkflowPath();
  const hash = useSession(({ past, canvas }) => (!past && canvas?.draft.steps.length ? canvas.hash : undefined));
  return useCurrent<Needs>(hash && wanted ? `${path}/needs` : null, hash)?.needs;
}

/** The same for the plan that the card numbered `seq` puts to the user. */
export function usePlanNeeds(waiting: boolean, seq: number) {
  const id = useSession(({ id, past }) => !past && id);
  return useCurrent<PlanNeeds>(id && waiting ? `/resources/plan/${id}?card=${seq}` : null);
}

/** For the newest card of a kind: what the waiting plan lacks now, or else the draft. */
export function useNeedsSince(seq: number, newest: boolean) {
  const planned = useOffer("approve_plan") !== undefined;
  const [ofPlan, ofDraft] = [usePlanNeeds(newest && planned, seq), useNeeds(newest && !planned)];
  return ofPlan?.needs ?? ofDraft;
}

/** A review's findings, with what is needed now in place of what was needed then. */
export function useReview(card: SummaryCard | undefined, latest = true) {
  const outdated = useOutdated(card?.hash ?? "");
  const now = useNeeds(latest && !outdated);
  const { needs = [], blockers = [] } = card ?? {};
  if (!now) return { needs, blockers };
  const others = blockers.filter((text) => !needs.some(({ reason }) => reason === text));
  return { needs: now, blockers: [...now.filter(({ optional }) => !optional).map(({ reason }) => reason), ...others] };
}
