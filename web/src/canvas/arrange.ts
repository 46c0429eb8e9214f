import { BODY_PADDING, CARD, type Placed, type Wire } from "./layout";
import type { Places } from "./positions";

const GAP = 24;

const overlap = (a: Placed, b: Placed) =>
  a.x < b.x + b.width + GAP && b.x < a.x + a.width + GAP && a.y < b.y + b.height + GAP && b.y < a.y + a.height + GAP;

/**
 * The automatic layout with the places chosen by hand. A step that has none keeps its distance from the step that
 * it follows, and moves right until it covers no other; a step with a body grows to hold it.
 */
export function arrange(automatic: Placed[], wires: Wire[], places: Places): Placed[] {
  const chosen = new Map(Object.entries(places));
  if (chosen.size === 0) return automatic;
  const before = new Map(automatic.map((node) => [node.id, node]));
  const done = new Map<string, Placed>();

  function settle(parent?: string): Placed[] {
    const siblings = automatic.filter((node) => node.parent === parent).map(sized);
    const inside = (node: Placed) =>
      parent ? { ...node, x: Math.max(node.x, BODY_PADDING), y: Math.max(node.y, CARD.height) } : node;
    const settled = siblings.flatMap((node) =>
      chosen.has(node.id) ? inside({ ...node, ...chosen.get(node.id) }) : [],
    );
    for (const node of siblings.filter(({ id }) => !chosen.has(id)).toSorted((a, b) => a.y - b.y)) {
      const source = wires.find(({ target }) => target === node.id)?.source ?? "";
      const [was, is] = [before.get(source), settled.find(({ id }) => id === source)];
      const free = inside(was && is ? { ...node, x: node.x + is.x - was.x, y: node.y + is.y - was.y } : node);
      while (settled.some((other) => overlap(free, other))) free.x += GAP;
      settled.push(free);
    }
    for (const node of settled) done.set(node.id, node);
    return settled;
  }

  const owners = new Set(automatic.map(({ parent }) => parent));
  function sized(node: Placed): Placed {
    if (!owners.has(node.id)) return { ...node };
    const body = settle(node.id);
    return {
      ...node,
      width: Math.max(...body.map(({ x, width }) => x + width)) + BODY_PADDING,
      height: Math.max(...body.map(({ y, height }) => y + height)) + BODY_PADDING,
    };
  }

  settle();
  return automatic.map((node) => done.get(node.id) ?? node);
}
