import { type Edge, type NodeHandle, Position } from "@xyflow/react";
import type { Fault, Need, StepEvent } from "../../../contract";
import { kindName, titleOf } from "../../../shared/workflow/kinds";
import type { Step } from "../../../types";
import { idsIn } from "../editing/ops";
import { type Arrangement, HORIZONTAL } from "./arrange";
import type { CanvasContent, Graph } from "./graph";
import { CARD, type LayoutEdge } from "./layout";
import type { NoteNodeType, StepNodeType } from "./nodes";
import type { Size } from "./viewport";

/** The problems, needs and test coverage that are shown on the steps. */
export interface Annotations {
  problems: Fault[];
  needs: Need[];
  unsaved: string[];
  /** Present only if the latest test ran on the current draft. */
  coverage?: { unreached: string[]; events: StepEvent[] };
}

function exitLabels({ coverage }: Annotations) {
  const taken = new Set(coverage?.events.map(({ step, handle }) => `${step}.${handle}`));
  const isUntaken = (source: string, exit: string) => coverage !== undefined && !taken.has(`${source}.${exit}`);
  const label = (source: string, exit: string, words = exit) =>
    isUntaken(source, exit) ? `${words} (no example)` : words;
  return { isUntaken, label };
}

/** Prefers a class's description, because an imported class has a generated name. */
const exitLabel = (step: Step | undefined, exit: string) => (step?.kind === "classify" && step.classes[exit]) || exit;

const DOT = 10;

/** Returns handle positions that match the style sheet, so React Flow can draw edges to nodes it has not rendered. */
function handlesOf({ width, height }: Size, horizontal: boolean, exits: number): NodeHandle[] {
  const dot = (type: NodeHandle["type"], position: Position, x: number, y: number, id?: string) => ({
    id,
    type,
    position,
    x: x - DOT / 2,
    y: y - DOT / 2,
    width: DOT,
    height: DOT,
  });
  if (!horizontal)
    return [dot("target", Position.Top, width / 2, 0), dot("source", Position.Bottom, width / 2, height)];
  return [
    dot("target", Position.Left, 0, CARD.height / 2),
    dot("source", Position.Right, width, CARD.height / 2),
    ...Array.from({ length: exits }, (_, n) =>
      dot("source", Position.Right, width, height - (exits - n - 0.25) * HORIZONTAL.exit, String(n)),
    ),
  ];
}

export function nodesOf(
  { nodes, horizontal, exits }: Arrangement,
  content: CanvasContent,
  { inputs, marks }: Graph,
  annotations: Annotations,
): (StepNodeType | NoteNodeType)[] {
  const built = new Set(idsIn(content.draft.steps));
  const { label } = exitLabels(annotations);
  return nodes.map(({ id, step, note, parent, x, y, width, height }) => {
    const box = { id, parentId: parent, position: { x, y }, width, height, measured: { width, height } };
    if (note) return { ...box, type: "note", handles: [], connectable: false, data: { text: note.text } };
    const placeholder = step?.kind === "placeholder" ? step : undefined;
    const data = {
      kind: step?.kind,
      title: step ? titleOf(step) : "Start",
      caption: step ? (placeholder?.was ?? kindName(step.kind)) : Object.keys(inputs).join(", ") || "No inputs",
      mark: marks.get(id),
      fields: content.changes.find((change) => change.step === id)?.fields ?? [],
      affected: content.downstream.includes(id),
      problem: annotations.problems.find((fault) => fault.step === id)?.message,
      need: annotations.needs.find((need) => need.kind !== "placeholder" && need.steps.includes(id)),
      reason: placeholder?.reason,
      unsaved: annotations.unsaved.includes(id),
      unreached: annotations.coverage?.unreached.includes(id) ?? false,
      built: built.has(id),
      horizontal,
      exits: (exits.get(id) ?? []).map((exit) => label(id, exit, exitLabel(step, exit))),
    };
    return { ...box, type: "step", handles: handlesOf(box, horizontal, data.exits.length), data };
  });
}

export function edgesOf(
  edges: LayoutEdge[],
  { exits }: Arrangement,
  { marks }: Graph,
  annotations: Annotations,
): Edge[] {
  const { isUntaken, label } = exitLabels(annotations);
  return edges.flatMap<Edge>(({ source, target, handles }) => {
    const isGhost = [source, target].some((id) => (marks.get(id) ?? "changed") !== "changed");
    const edge = (names: string[]): Edge => ({
      id: `${source}>${target}`,
      source,
      target,
      className: isGhost ? "ghost-wire" : names.some((exit) => isUntaken(source, exit)) ? "untaken-wire" : undefined,
    });
    const listed = exits.get(source);
    if (!listed || handles.length === 0)
      return { ...edge(handles), label: handles.map((exit) => label(source, exit)).join(", ") || undefined };
    return handles.map((exit) => ({
      ...edge([exit]),
      id: `${source}.${exit}>${target}`,
      sourceHandle: String(listed.indexOf(exit)),
    }));
  });
}
