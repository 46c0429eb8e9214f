// Stores the choices made on the resource card until its Continue button sends them.
import type { Resource } from "../../../contract";
import { useSession } from "../../../shared/session/store";
import { useStoredState } from "../../../ui/storage";

/** Groups resources by the requirement that they could meet. Skills are under the empty string. */
export function groupByWant(resources: Resource[]): [string, Resource[]][] {
  const wants = [...new Set(resources.map(({ want }) => want))];
  return wants.map((want) => [want, resources.filter((one) => one.want === want)]);
}

/** The choices are kept while the card lists the same resources. */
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
