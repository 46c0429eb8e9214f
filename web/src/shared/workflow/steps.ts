import type { CanvasFrame } from "../../contract";
import type { Step } from "../../types";
import { useSession } from "../session/store";
import { loneReference } from "./describe";
import { titleOf } from "./kinds";

export const bodyOf = (step: Step): Step[] | null => ("steps" in step ? step.steps : null);

export const allSteps = (steps: Step[]): Step[] => steps.flatMap((step) => [step, ...allSteps(bodyOf(step) ?? [])]);

export function findStep(steps: Step[], id: string): Step | undefined {
  for (const step of steps) {
    const found = step.id === id ? step : findStep(bodyOf(step) ?? [], id);
    if (found) return found;
  }
}

/** Finds a step as the canvas shows it: the proposed version, or else the draft's. */
const shownStep = (canvas: CanvasFrame | null, id: string) =>
  findStep(canvas?.ghost?.steps ?? [], id) ?? findStep(canvas?.draft.steps ?? [], id);

export const useStep = (id: string) => useSession(({ canvas }) => shownStep(canvas, id));

/** Returns a function that replaces step ids with titles in a setting that only refers to steps or a column. */
export function useDescribeReference() {
  const canvas = useSession((state) => state.canvas);
  const title = (id: string) => titleOf(shownStep(canvas, id) ?? { id, title: "" });
  return (path: string, value: unknown) => {
    if (path === "after" && Array.isArray(value)) {
      return value.map((edge) => String(edge).replace(/^\w+/, title)).join(", ") || "Start";
    }
    const [source = "", name] = loneReference(value);
    if (source === "row") return name;
    return shownStep(canvas, source) ? `${name} from “${title(source)}”` : value;
  };
}

export function usePlaceholders() {
  const steps = useSession(({ canvas }) => canvas?.draft.steps);
  return allSteps(steps ?? []).filter((step) => step.kind === "placeholder");
}
