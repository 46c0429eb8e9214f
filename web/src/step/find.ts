import { useSession } from "../session/store";
import type { Step } from "../types";

export const bodyOf = (step: Step): Step[] | null => ("steps" in step ? step.steps : null);

export const everyStep = (steps: Step[]): Step[] => steps.flatMap((step) => [step, ...everyStep(bodyOf(step) ?? [])]);

export function findStep(steps: Step[], id: string): Step | undefined {
  for (const step of steps) {
    const found = step.id === id ? step : findStep(bodyOf(step) ?? [], id);
    if (found) return found;
  }
}

/** A step as the canvas shows it: as proposed, or else as built. */
export const useStep = (id: string) =>
  useSession(({ canvas }) => findStep(canvas?.ghost?.steps ?? [], id) ?? findStep(canvas?.draft.steps ?? [], id));

export function usePlaceholders() {
  const steps = useSession(({ canvas }) => canvas?.draft.steps);
  return everyStep(steps ?? []).filter((step) => step.kind === "placeholder");
}
