// What the user has picked on the resource card, which its Continue button sends.
import type { Resource } from "../../../contract";
import { useSession } from "../../../shared/session/store";
import { useStoredState } from "../../../ui/storage";

/** The resources for each thing that the plan wants; the skills are under the empty name. */
export function groupByWant(resources: Resource[]): [string, Resource[]][] {
  const wants = [...new Set(resources.map(({ want }) => want))];
  return wants.map((want) => [want, resources.filter((one) => one.want === want)]);
}

/** A pick lasts for as long as the same resources are on the card. */
export function useResourceChoices(resources: Resource[]) {
  const id = useSession((state) => state.id);
  const subject = resources.map(({ want, name }) => `${want}=${name}`).toSorted();
  const [choices, setChoices] = useStoredState<Record<string, string>>(`${id}:choices:${subject}`, {});
  const [preferAudited, setPreferAudited] = useStoredState(`${id}:prefer-audited`, false);
  const open = groupByWant(resources).filter(
    ([want, candidates]) =>
      want && candidates.length > 1 && !(want in choices) && !candidates.some((one) => one.chosen),
  );
  const choose = (want: string, name: string) => setChoices({ ...choices, [want]: name });
  return { choices, choose, open, preferAudited, setPreferAudited };
}
