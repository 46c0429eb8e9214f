import type { WorkflowSummary } from "../../contract";

const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

/** The server lists the last changed first, and ties keep that order. */
export const SORTS = {
  "Last changed": () => 0,
  Title: (a, b) => collator.compare(a.title, b.title),
  "Live first": (a, b) => Number(a.live_version === null) - Number(b.live_version === null),
} satisfies Record<string, (a: WorkflowSummary, b: WorkflowSummary) => number>;

export type Sort = keyof typeof SORTS;

const fold = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Returns the sorted workflows that contain every search word, ignoring case and accents. */
export function matching(workflows: WorkflowSummary[], search: string, sort: Sort) {
  const words = fold(search).split(/\s+/).filter(Boolean);
  const fits = ({ title, name, goal, id }: WorkflowSummary) => {
    const text = fold(`${title} ${name} ${goal}`);
    return words.every((word) => text.includes(word) || word === id);
  };
  return workflows.filter((workflow) => words.length === 0 || fits(workflow)).sort(SORTS[sort]);
}
