import dagre from "@dagrejs/dagre";
import type { Note } from "../../../contract";
import { bodyOf } from "../../../shared/workflow/steps";
import type { Step } from "../../../types";

/** The id of the node that stands for the inputs; no step can have it. */
export const START = "inputs";

export const CARD = { width: 300, height: 68 };
export const BODY_PADDING = 20;
/** The extra height that a placeholder needs to show its reason. */
const REASON_HEIGHT = 76;
/** Above this count dagre skips minimising crossings, which takes two thirds of its time. */
const MAX_OPTIMISED_STEPS = 150;

export interface LayoutNode {
  id: string;
  step?: Step;
  note?: Note;
  /** The id of the enclosing step. The position is relative to that step. */
  parent?: string;
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface LayoutEdge {
  source: string;
  target: string;
  /** The names of the source step's exits that this edge represents. */
  handles: string[];
}

interface Layout {
  nodes: LayoutNode[];
  edges: LayoutEdge[];
  width: number;
  height: number;
}

/**
 * Lays steps out from top to bottom, and lists each parent before its children. With `allPlaced` it computes only sizes
 * and edges, which is much faster.
 */
export function layout(steps: Step[], allPlaced = false, parent?: string): Layout {
  const fast = steps.length > MAX_OPTIMISED_STEPS;
  const ranker = fast ? "tight-tree" : "network-simplex";
  const graph = new dagre.graphlib.Graph().setGraph({ ranksep: 38, nodesep: 32, ranker });
  const bodies = new Map<string, Layout>();
  if (!parent) graph.setNode(START, { ...CARD });
  for (const step of steps) {
    const inner = bodyOf(step);
    const body = inner?.length ? layout(inner, allPlaced, step.id) : null;
    if (body) bodies.set(step.id, body);
    graph.setNode(
      step.id,
      body ? { width: body.width + 2 * BODY_PADDING, height: CARD.height + body.height + BODY_PADDING } : cardOf(step),
    );
  }

  const edges = steps
    .flatMap((step) => edgesInto(step, !parent))
    .filter(({ source, target }) => source !== target && graph.hasNode(source));
  for (const { source, target, handles } of edges) {
    graph.setEdge(source, target, handles.length ? { width: 60, height: 24, labelpos: "c" } : {});
  }
  if (!allPlaced) dagre.layout(graph, { disableOptimalOrderHeuristic: fast });

  const inset = parent ? { x: BODY_PADDING, y: CARD.height } : { x: 0, y: 0 };
  const place = (id: string, step?: Step): LayoutNode[] => {
    const { x = 0, y = 0, width, height } = graph.node(id);
    const corner = { x: x - width / 2 + inset.x, y: y - height / 2 + inset.y };
    return [{ id, step, parent, ...corner, width, height }, ...(bodies.get(id)?.nodes ?? [])];
  };
  return {
    nodes: [...(parent ? [] : place(START)), ...steps.flatMap((step) => place(step.id, step))],
    edges: [...edges, ...[...bodies.values()].flatMap((body) => body.edges)],
    width: graph.graph().width ?? 0,
    height: graph.graph().height ?? 0,
  };
}

const cardOf = ({ kind }: Step) => ({ ...CARD, height: CARD.height + (kind === "placeholder" ? REASON_HEIGHT : 0) });

function edgesInto(step: Step, topLevel: boolean): LayoutEdge[] {
  const edges = new Map<string, LayoutEdge>();
  for (const edge of step.after.length === 0 && topLevel ? [START] : step.after) {
    const [source = "", handle] = edge.split(".");
    const handles = [...(edges.get(source)?.handles ?? []), ...(handle ? [handle] : [])];
    edges.set(source, { source, target: step.id, handles });
  }
  return [...edges.values()];
}
