import { useDidUpdate } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { refresh } from "../../../api/query";
import type { Need, Needs, PlanNeeds, SummaryCard } from "../../../contract";
import { resourceQuery } from "../../../shared/resources/queries";
import { useOutdated } from "../../../shared/session/cards";
import { useWorkflowPath } from "../../../shared/session/edits";
import { useOffer, useSession } from "../../../shared/session/store";

export const NEED_LABELS: Record<Need["kind"], { badge: string; lack: string }> = {
  model: { badge: "Needs a model", lack: "Its model is not connected" },
  service: { badge: "Needs another service", lack: "The service of its model cannot do this" },
  knowledge: { badge: "Needs knowledge", lack: "Its knowledge base is not ready" },
  connection: { badge: "Needs a connection", lack: "Its connection is not ready" },
  secret: { badge: "Needs a secret", lack: "Its secret is not saved" },
  skill: { badge: "Needs a skill", lack: "Its skill is not saved" },
  extra: { badge: "Needs an extra", lack: "Its extra is not installed" },
  placeholder: { badge: "Placeholder", lack: "It cannot run here" },
  address: { badge: "Needs your address", lack: "Its address is only a sample" },
  reference: { badge: "Needs a value", lack: "It reads something that its file did not have" },
};

export const NEEDS_POLL_MS = 3000;

const lacksResource = ({ needs, resources }: Needs & Partial<PlanNeeds>) =>
  needs.some(({ kind }) => kind !== "placeholder" && kind !== "reference") ||
  resources?.some(({ state }) => state !== "ready");

/** Polls while a resource is missing, because it may be added in another tab or on the command line. */
function useNeedsQuery<Data extends Needs>(path: string | null, hash?: string) {
  const query = resourceQuery<Data>(path);
  useDidUpdate(() => void refresh(query), [hash]);
  return useQuery({
    ...query,
    structuralSharing: true, // the canvas is rebuilt whenever the needs are a new object
    refetchInterval: ({ state }) => (state.data && lacksResource(state.data) ? NEEDS_POLL_MS : false),
  }).data;
}

/** Returns what the draft needs now. It is undefined while loading and in a read-only session. */
export function useNeeds(wanted = true): Need[] | undefined {
  const path = useWorkflowPath();
  const hash = useSession(({ past, canvas }) => (!past && canvas?.draft.steps.length ? canvas.hash : undefined));
  return useNeedsQuery<Needs>(hash && wanted ? `${path}/needs` : null, hash)?.needs;
}

/** Returns what the pending plan of card `seq` needs now. */
export function usePlanNeeds(waiting: boolean, seq: number) {
  const id = useSession(({ id, past }) => !past && id);
  return useNeedsQuery<PlanNeeds>(id && waiting ? `/resources/plan/${id}?card=${seq}` : null);
}

/** Returns what the pending plan needs now, or what the draft needs if no plan is pending. */
export function useNeedsSince(seq: number, newest: boolean) {
  const planned = useOffer("approve_plan") !== undefined;
  const [ofPlan, ofDraft] = [usePlanNeeds(newest && planned, seq), useNeeds(newest && !planned)];
  return ofPlan?.needs ?? ofDraft;
}

/** Returns a review's needs and blockers, updated with what the draft needs now. */
export function useReview(card: SummaryCard | undefined, latest = true) {
  const outdated = useOutdated(card?.hash ?? "");
  const now = useNeeds(latest && !outdated);
  const { needs = [], blockers = [] } = card ?? {};
  if (!now) return { needs, blockers };
  const others = blockers.filter((text) => !needs.some(({ reason }) => reason === text));
  return { needs: now, blockers: [...now.filter(({ optional }) => !optional).map(({ reason }) => reason), ...others] };
}
