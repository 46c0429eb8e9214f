import type { Edge } from "@xyflow/react";
import type { CanvasFrame } from "../contract";
import { kindName, titleOf } from "../step/kinds";
import { layout } from "./layout";
import { pictureOf } from "./picture";
import type { StepNodeType } from "./StepNode";

/** A canvas frame as React Flow's nodes and edges. */
export function graphOf(canvas: CanvasFrame): { nodes: StepNodeType[]; edges: Edge[] } {
  const { inputs, steps, marks } = pictureOf(canvas);
  if (steps.length === 0) return { nodes: [], edges: [] };
  const { nodes, wires } = layout(steps);
  return {
    nodes: nodes.map(({ id, step, parent, x, y, width, height }) => ({
      id,
      type: "step",
      parentId: parent,
      position: { x, y },
      width,
      height,
      data: {
        kind: step?.kind,
        title: step ? titleOf(step) : "Start",
        caption: step ? kindName(step.kind) : Object.keys(inputs).join(", ") || "No inputs",
        mark: marks.get(id),
        affected: canvas.downstream.includes(id),
        problem: canvas.problems.find((fault) => fault.step === id)?.message,
      },
    })),
    edges: wires.map(({ source, target, handles }) => ({
      id: `${source}>${target}`,
      source,
      target,
      label: handles.join(", ") || undefined,
      className: [source, target].some((id) => (marks.get(id) ?? "changed") !== "changed") ? "ghost-wire" : undefined,
    })),
  };
}
