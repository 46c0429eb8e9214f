import { create } from "zustand";
import type { CanvasFrame, Change, Workflow } from "../../../contract";
import { bodyOf, findStep } from "../../../shared/workflow/steps";
import type { Step } from "../../../types";

export type CanvasContent = Pick<CanvasFrame, "draft" | "ghost" | "changes" | "downstream">;

export interface Graph {
  inputs: Workflow["inputs"];
  steps: Step[];
  notes: Workflow["notes"];
  marks: Map<string, Change["kind"]>;
}

/** Returns the draft, or if a change is proposed (the ghost), that version plus the steps that it would remove. */
export function graphOf({ draft, ghost, changes }: CanvasContent): Graph {
  const marks = new Map(changes.flatMap(({ step, kind }) => (ghost && step ? [[step, kind] as const] : [])));
  if (!ghost) return { inputs: draft.inputs, steps: draft.steps, notes: draft.notes, marks };

  const isGone = (step: Step) => !findStep(ghost.steps, step.id);
  const onlyGone = (steps: Step[]): Step[] => steps.filter(isGone).map((step) => withBody(step, onlyGone));
  const overlay = (proposed: Step[], built: Step[]): Step[] => [
    ...proposed.map((step) => {
      const before = findStep(draft.steps, step.id);
      return withBody(step, (body) => overlay(body, (before && bodyOf(before)) ?? []));
    }),
    ...onlyGone(built),
  ];
  return { inputs: ghost.inputs, steps: overlay(ghost.steps, draft.steps), notes: ghost.notes, marks };
}

const withBody = (step: Step, change: (body: Step[]) => Step[]): Step =>
  "steps" in step ? { ...step, steps: change(step.steps) } : step;

/** Two revisions to compare on the canvas instead of the draft. */
export const useComparison = create<{ shown?: CanvasContent & { title: string } }>(() => ({}));
