import { type Edge, type NodeHandle, Position } from "@xyflow/react";
import type { Fault, Need, StepEvent } from "../../../contract";
import { kindName, titleOf } from "../../../shared/workflow/kinds";
import type { Step } from "../../../types";
import { idsIn } from "../editing/ops";
import { type Arrangement, SIDEWAYS } from "./arrange";
import type { CanvasContent, Graph } from "./graph";
import { CARD, type LayoutEdge } from "./layout";
import type { NoteNodeType, StepNodeType } from "./nodes";
import type { Size } from "./viewport";

/** What is said about the steps, beside what they are. */
export interface Annotations {
  problems: Fault[];
  needs: Need[];
  unsaved: string[];
  /** From the latest test, if it was of this very draft. */
  coverage?: { unreached: string[]; events: StepEvent[] };
}

function exitLabels({ coverage }: Annotations) {
  const taken = new Set(coverage?.events.map(({ step, handle }) => `${step}.${handle}`));
  const isUntaken = (source: string, way: string) => coverage !== undefined && !taken.has(`${source}.${way}`);
  const label = (source: string, way: string, words = way) =>
    isUntaken(source, way) ? `${words} (no example)` : words;
  return { isUntaken, label };
}

/** An imported class has a made-up name, and its own words in its description. */
const exitLabel = (step: Step | undefined, way: string) => (step?.kind === "classify" && step.classes[way]) || way;

const DOT = 10;

/** Where the style sheet puts them. Told this, the library can draw a wire to a step that it has never drawn. */
function handlesOf({ width, height }: Size, sideways: boolean, ways: number): NodeHandle[] {
  const dot = (type: NodeHandle["type"], position: Position, x: number, y: number, id?: string) => ({
    id,
    type,
    position,
    x: x - DOT / 2,
    y: y - DOT / 2,
    width: DOT,
    height: DOT,
  });
  if (!sideways) return [dot("target", Position.Top, width / 2, 0), dot("source", Position.Bottom, width / 2, height)];
  return [
    dot("target", Position.Left, 0, CARD.height / 2),
    dot("source", Position.Right, width, CARD.height / 2),
    ...Array.from({ length: ways }, (_, n) =>
      dot("source", Position.Right, width, height - (ways - n - 0.25) * SIDEWAYS.way, String(n)),
    ),
  ];
}

export function nodesOf(
  { nodes, sideways, ways }: Arrangement,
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
      sideways,
      ways: (ways.get(id) ?? []).map((way) => label(id, way, exitLabel(step, way))),
    };
    return { ...box, type: "step", handles: handlesOf(box, sideways, data.ways.length), data };
  });
}

export function edgesOf(
  wires: LayoutEdge[],
  { ways }: Arrangement,
  { marks }: Graph,
  annotations: Annotations,
): Edge[] {
  const { isUntaken, label } = exitLabels(annotations);
  return wires.flatMap<Edge>(({ source, target, handles }) => {
    const isGhost = [source, target].some((id) => (marks.get(id) ?? "changed") !== "changed");
    const edge = (names: string[]): Edge => ({
      id: `${source}>${target}`,
      source,
      target,
      className: isGhost ? "ghost-wire" : names.some((way) => isUntaken(source, way)) ? "untaken-wire" : undefined,
    });
    const listed = ways.get(source);
    if (!listed || handles.length === 0)
      return { ...edge(handles), label: handles.map((way) => label(source, way)).join(", ") || undefined };
    return handles.map((way) => ({
      ...edge([way]),
      id: `${source}.${way}>${target}`,
      sourceHandle: String(listed.indexOf(way)),
    }));
  });
}
