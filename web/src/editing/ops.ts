// Gestures as ops.
import { bodyOf, everyStep } from "../step/find";
import { titleOf } from "../step/kinds";
import type { Step } from "../types";
import { freeName } from "../ui/words";
import type { Op } from "./change";

export const sourceOf = (edge: string) => edge.split(".")[0] ?? "";

export const idsIn = (steps: Step[]) => everyStep(steps).map(({ id }) => id);

export const ownerOf = (steps: Step[], id: string) =>
  everyStep(steps).find((step) => bodyOf(step)?.some((inner) => inner.id === id));

export function siblingsOf(steps: Step[], id: string): Step[] {
  const owner = ownerOf(steps, id);
  return (owner && bodyOf(owner)) ?? steps;
}

/**
 * Edges and templates follow a renamed step. So the original steps aside while the copy is added and renamed,
 * which leaves the copy reading itself, and everything else reading the original.
 */
export function duplication(steps: Step[], step: Step): { ops: Op[]; id: string } {
  const taken = idsIn(steps);
  const claim = (stem: string) => {
    taken.push(freeName(stem, taken));
    return taken.at(-1) as string;
  };
  const names = idsIn([step]).map((id) => ({ id, copy: claim(id), aside: claim("aside") }));
  const rename = (from: string, to: string): Op => ({ op: "update", step: from, fields: { id: to } });
  const ops: Op[] = [
    ...names.map(({ id, aside }) => rename(id, aside)),
    { op: "add", step: { ...step, title: `${titleOf(step)} (copy)` }, parent: ownerOf(steps, step.id)?.id },
    ...names.map(({ id, copy }) => rename(id, copy)),
    ...names.map(({ id, aside }) => rename(aside, id)),
  ];
  return { ops, id: names[0]?.copy ?? step.id };
}
