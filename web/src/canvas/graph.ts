import type { Edge } from "@xyflow/react";
import type { Fault, StepEvent } from "../contract";
import { findStep } from "../step/find";
import { kindName, titleOf } from "../step/kinds";
import { type Placed, START, type Wire } from "./layout";
import type { Drawn, Picture } from "./picture";
import type { StepNodeType } from "./StepNode";

/** What is said about the steps, beside what they are. */
export interface Notes {
  problems: Fault[];
  unsaved: string[];
  /** From the latest test, if it was of this very draft. */
  coverage?: { unreached: string[]; events: StepEvent[] };
}

export function nodesOf(placed: Placed[], drawn: Drawn, { inputs, marks }: Picture, notes: Notes): StepNodeType[] {
  return placed.map(({ id, step, parent, x, y, width, height }) => ({
    id,
    type: "step",
    parentId: parent,
    position: { x, y },
    width,
    height,
    measured: { width, height },
    data: {
      kind: step?.kind,
      title: step ? titleOf(step) : "Start",
      caption: step ? kindName(step.kind) : Object.keys(inputs).join(", ") || "No inputs",
      mark: marks.get(id),
      fields: drawn.changes.find((change) => change.step === id)?.fields ?? [],
      affected: drawn.downstream.includes(id),
      problem: notes.problems.find((fault) => fault.step === id)?.message,
      unsaved: notes.unsaved.includes(id),
      unreached: notes.coverage?.unreached.includes(id) ?? false,
      built: id !== START && findStep(drawn.draft.steps, id) !== undefined,
    },
  }));
}

export function edgesOf(wires: Wire[], { marks }: Picture, { coverage }: Notes): Edge[] {
  const taken = new Set(coverage?.events.map(({ step, handle }) => `${step}.${handle}`));
  return wires.map(({ source, target, handles }) => {
    const untaken = coverage ? handles.filter((handle) => !taken.has(`${source}.${handle}`)) : [];
    const isGhost = [source, target].some((id) => (marks.get(id) ?? "changed") !== "changed");
    return {
      id: `${source}>${target}`,
      source,
      target,
      label: handles.map((name) => (untaken.includes(name) ? `${name} (no example)` : name)).join(", ") || undefined,
      className: isGhost ? "ghost-wire" : untaken.length > 0 ? "untaken-wire" : undefined,
    };
  });
}
