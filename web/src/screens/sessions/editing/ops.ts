// Helpers that build edit operations.

import type { Op } from "../../../shared/session/edits";
import { titleOf } from "../../../shared/workflow/kinds";
import { allSteps, bodyOf } from "../../../shared/workflow/steps";
import type { Step } from "../../../types";
import { uniqueName } from "../../../ui/format";

export const sourceOf = (edge: string) => edge.split(".")[0] ?? "";

export const idsIn = (steps: Step[]) => allSteps(steps).map(({ id }) => id);

export const parentOf = (steps: Step[], id: string) =>
  allSteps(steps).find((step) => bodyOf(step)?.some((inner) => inner.id === id));

export function siblingsOf(steps: Step[], id: string): Step[] {
  const owner = parentOf(steps, id);
  return (owner && bodyOf(owner)) ?? steps;
}

/**
 * Renaming a step updates the references to it. So this renames the original, adds and renames the copy, and restores
 * the original's name. The copy then refers to itself, and all other steps still refer to the original.
 */
export function duplicateOps(steps: Step[], step: Step): { ops: Op[]; id: string } {
  const taken = idsIn(steps);
  const claim = (stem: string) => {
    taken.push(uniqueName(stem, taken));
    return taken.at(-1) as string;
  };
  const names = idsIn([step]).map((id) => ({ id, copy: claim(id), aside: claim("aside") }));
  const rename = (from: string, to: string): Op => ({ op: "update", step: from, fields: { id: to } });
  const ops: Op[] = [
    ...names.map(({ id, aside }) => rename(id, aside)),
    { op: "add", step: { ...step, title: `${titleOf(step)} (copy)` }, parent: parentOf(steps, step.id)?.id },
    ...names.map(({ id, copy }) => rename(id, copy)),
    ...names.map(({ id, aside }) => rename(aside, id)),
  ];
  return { ops, id: names[0]?.copy ?? step.id };
}
