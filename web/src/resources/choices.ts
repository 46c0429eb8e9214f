// What the user has picked on the resource card, which its Continue button sends.
import type { Resource } from "../contract";
import { useKept } from "../session/kept";
import { useSession } from "../session/store";

/** The resources for each thing that the plan wants; the skills are under the empty name. */
export function byWant(resources: Resource[]): [string, Resource[]][] {
  const wants = [...new Set(resources.map(({ want }) => want))];
  return wants.map((want) => [want, resources.filter((one) => one.want === want)]);
}

/** A pick lasts for as long as the same resources are on the card. */
export function useChoices(resources: Resource[]) {
  const id = useSession((state) => state.id);
  const subject = resources.map(({ want, name }) => `${want}=${name}`).toSorted();
  const [choices, setChoices] = useKept<Record<string, string>>(`${id}:choices:${subject}`, {});
  const [preferAudited, setPreferAudited] = useKept(`${id}:prefer-audited`, false);
  const open = byWant(resources).filter(
    ([want, rivals]) => want && rivals.length > 1 && !(want in choices) && !rivals.some((one) => one.chosen),
  );
  const choose = (want: string, name: string) => setChoices({ ...choices, [want]: name });
  return { choices, choose, open, preferAudited, setPreferAudited };
}
