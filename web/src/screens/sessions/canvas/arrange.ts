import type { Note } from "../../../contract";
import { BODY_PADDING, CARD, type LayoutEdge, type LayoutNode } from "./layout";
import type { NodePositions } from "./positions";

const GAP = 20;
/** In a horizontal layout, nodes are narrower and list their exits, because edges have no room for labels. */
export const HORIZONTAL = { width: 240, gap: 64, exit: 22 };
const NOTE = { width: 240, lettersALine: 34, line: 17, padding: 24, tallest: 260 };

export interface Arrangement {
  nodes: LayoutNode[];
  /** Whether the graph runs from left to right, as Dify's workflows do. */
  horizontal: boolean;
  /** The exits that each node lists, by step id. */
  exits: Map<string, string[]>;
}

const overlap = (a: LayoutNode, b: LayoutNode) =>
  a.x < b.x + b.width + GAP && b.x < a.x + a.width + GAP && a.y < b.y + b.height + GAP && b.y < a.y + a.height + GAP;

const MOVES = {
  right: (node: LayoutNode, other: LayoutNode) => ({ ...node, x: other.x + other.width + GAP }),
  down: (node: LayoutNode, other: LayoutNode) => ({ ...node, y: other.y + other.height + GAP }),
  // The extra pixel prevents an endless loop from rounding.
  left: (node: LayoutNode, other: LayoutNode) => ({ ...node, x: other.x - node.width - GAP - 1 }),
  up: (node: LayoutNode, other: LayoutNode) => ({ ...node, y: other.y - node.height - GAP - 1 }),
};

/** Returns the node at the nearest position, in one of these directions, where it overlaps no other. */
function nearestFreePosition(node: LayoutNode, others: LayoutNode[], directions: (keyof typeof MOVES)[]): LayoutNode {
  const covered = (at: LayoutNode) => others.find((other) => overlap(at, other));
  if (!covered(node)) return node;
  const distance = ({ x, y }: LayoutNode) => Math.abs(x - node.x) + Math.abs(y - node.y);
  const free = directions.map((direction) => {
    let at = node;
    for (let other = covered(at); other; other = covered(at)) at = MOVES[direction](at, other);
    return at;
  });
  return free.reduce((best, at) => (distance(at) < distance(best) ? at : best));
}

function isHorizontal(edges: LayoutEdge[], chosen: Map<string, NodePositions[string]>): boolean {
  let votes = 0;
  for (const { source, target } of edges) {
    const [from, to] = [chosen.get(source), chosen.get(target)];
    if (from && to) votes += Number(to.x - from.x >= HORIZONTAL.width) - Number(to.y - from.y >= CARD.height);
  }
  return votes > 0;
}

/** Returns a step's exits in the order in which it declares them. */
function exitsOf({ id, step }: LayoutNode, edges: LayoutEdge[]): string[] {
  const used = edges.flatMap(({ source, handles }) => (source === id ? handles : []));
  const declared =
    step?.kind === "branch"
      ? step.cases.map(({ name }) => name)
      : step?.kind === "classify"
        ? Object.keys(step.classes)
        : [];
  return [...new Set([...declared, ...used])];
}

/**
 * Applies saved positions to the automatic layout. A step without one is put near the step that it follows. Overlapping
 * steps are moved apart, and a step with a body grows to contain it.
 */
export function arrange(automatic: LayoutNode[], edges: LayoutEdge[], positions: NodePositions): Arrangement {
  const chosen = new Map(Object.entries(positions));
  const exits = new Map<string, string[]>();
  if (!automatic.some(({ id }) => chosen.has(id))) return { nodes: automatic, horizontal: false, exits };
  const horizontal = isHorizontal(edges, chosen);
  const before = new Map(automatic.map((node) => [node.id, node]));
  const owners = new Set(automatic.map(({ parent }) => parent));
  const done = new Map<string, LayoutNode>();

  function settle(parent?: string): LayoutNode[] {
    const siblings = automatic.filter((node) => node.parent === parent).map(sized);
    const placed = siblings.flatMap((node) => (chosen.has(node.id) ? { ...node, ...chosen.get(node.id) } : []));
    const settled: LayoutNode[] = [];
    function put(node: LayoutNode) {
      const inside = parent ? { ...node, x: Math.max(node.x, BODY_PADDING), y: Math.max(node.y, CARD.height) } : node;
      const free = nearestFreePosition(inside, settled, ["right", "down"]);
      settled.push(free);
      done.set(node.id, free);
    }
    for (const node of placed.sort((a, b) => a.x + a.y - b.x - b.y)) put(node);
    for (const node of siblings.filter(({ id }) => !chosen.has(id)).sort((a, b) => a.y - b.y)) put(following(node));
    return settled;
  }

  function following(node: LayoutNode): LayoutNode {
    const source = edges.find(({ target }) => target === node.id)?.source ?? "";
    const [was, is] = [before.get(source), done.get(source)];
    if (!was || !is) return leading(node);
    if (horizontal) return { ...node, x: is.x + is.width + HORIZONTAL.gap, y: is.y };
    return { ...node, x: node.x + is.x - was.x, y: node.y + is.y - was.y };
  }

  function leading(node: LayoutNode): LayoutNode {
    const next = done.get(edges.find(({ source, target }) => source === node.id && done.has(target))?.target ?? "");
    if (!next) return node;
    if (horizontal) return { ...node, x: next.x - node.width - HORIZONTAL.gap, y: next.y };
    return { ...node, x: next.x, y: next.y - node.height - 2 * GAP };
  }

  function sized(node: LayoutNode): LayoutNode {
    if (owners.has(node.id)) {
      const body = settle(node.id);
      return {
        ...node,
        width: Math.max(...body.map(({ x, width }) => x + width)) + BODY_PADDING,
        height: Math.max(...body.map(({ y, height }) => y + height)) + BODY_PADDING,
      };
    }
    if (!horizontal) return node;
    const listed = exitsOf(node, edges);
    exits.set(node.id, listed);
    return { ...node, width: HORIZONTAL.width, height: node.height + listed.length * HORIZONTAL.exit };
  }

  settle();
  return { nodes: automatic.map((node) => done.get(node.id) ?? node), horizontal, exits };
}

/** Positions notes clear of the steps. Notes without a saved position go in a column on the right. */
export function arrangeNotes(notes: Note[], steps: LayoutNode[], positions: NodePositions): LayoutNode[] {
  const settled = steps.filter(({ parent }) => !parent);
  const beside = {
    x: Math.max(...settled.map(({ x, width }) => x + width)) + 2 * GAP,
    y: Math.min(...settled.map(({ y }) => y)),
  };
  const chosen = new Map(Object.entries(positions));
  const taken = new Set(steps.map(({ id }) => id));
  return notes.map((note) => {
    const id = taken.has(note.id) ? `${note.id}:${taken.size}` : note.id;
    const at = chosen.get(id);
    const node = { id, note, ...(at ?? beside), width: NOTE.width, height: heightOf(note.text) };
    const free = nearestFreePosition(node, settled, at ? ["up", "down", "left", "right"] : ["down"]);
    settled.push(free);
    taken.add(id);
    return free;
  });
}

/** Estimates a note's height. A Chinese, Japanese or Korean character counts as two. */
function heightOf(text: string): number {
  const lines = text
    .split("\n")
    .map((line) => Math.ceil(line.replace(/[\u2e80-\uffef]/g, "..").length / NOTE.lettersALine) || 1)
    .reduce((sum, count) => sum + count);
  return Math.min(NOTE.tallest, Math.max(2, lines) * NOTE.line + NOTE.padding);
}
