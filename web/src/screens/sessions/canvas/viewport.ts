// Chooses the viewport: the whole graph if it is readable, and otherwise the area around the focused step.
import { getViewportForBounds, type Rect, useReactFlow, type Viewport } from "@xyflow/react";
import { useEffect, useEffectEvent } from "react";
import type { LayoutNode } from "./layout";

export interface Size {
  width: number;
  height: number;
}

export const MIN_ZOOM = 0.05;
export const FIT = { padding: { x: "32px", top: "104px", bottom: "60px" }, maxZoom: 1.1 } as const;
const MARGIN = { x: 32, top: 104, bottom: 60 };
const MIN_READABLE_ZOOM = 0.5;
const DEFAULT_ZOOM = 0.72;

function boundsOf(nodes: LayoutNode[]): Rect {
  const top = nodes.filter(({ parent }) => !parent);
  const [x, y] = [Math.min(...top.map(({ x }) => x)), Math.min(...top.map(({ y }) => y))];
  const right = Math.max(...top.map(({ x, width }) => x + width));
  const bottom = Math.max(...top.map(({ y, height }) => y + height));
  return { x, y, width: right - x, height: bottom - y };
}

function rectOf(nodes: LayoutNode[], id?: string): Rect | undefined {
  const node = nodes.find((node) => node.id === id);
  const owner = node?.parent ? rectOf(nodes, node.parent) : undefined;
  return node && owner ? { ...node, x: node.x + owner.x, y: node.y + owner.y } : node;
}

/** Returns undefined if the graph would be too small to read. */
export function fitAll(nodes: LayoutNode[], { width, height }: Size): Viewport | undefined {
  const view = getViewportForBounds(boundsOf(nodes), width, height, MIN_ZOOM, FIT.maxZoom, FIT.padding);
  return view.zoom >= MIN_READABLE_ZOOM ? view : undefined;
}

/** Centres the step as far as possible without showing empty space beyond the graph's edge. */
function centredOn(nodes: LayoutNode[], step: Rect, size: Size, zoom: number): Viewport {
  const all = boundsOf(nodes);
  function shift(axis: "x" | "y", extent: keyof Size, from: number, to: number) {
    const [first, last] = [from - all[axis] * zoom, to - (all[axis] + all[extent]) * zoom];
    const centred = (from + to) / 2 - (step[axis] + step[extent] / 2) * zoom;
    return last > first ? (first + last) / 2 : Math.min(first, Math.max(last, centred));
  }
  return {
    x: shift("x", "width", MARGIN.x, size.width - MARGIN.x),
    y: shift("y", "height", MARGIN.top, size.height - MARGIN.bottom),
    zoom,
  };
}

/** Falls back to the start node. Notes are ignored then, because a distant one would push the steps out of view. */
export function firstView(nodes: LayoutNode[], size: Size, focus?: string) {
  const steps = nodes.filter(({ note }) => !note);
  return fitAll(nodes, size) ?? centredOn(steps, rectOf(steps, focus) ?? (steps[0] as LayoutNode), size, DEFAULT_ZOOM);
}

const isVisible = (step: Rect, { x, y, zoom }: Viewport, { width, height }: Size) =>
  step.x * zoom + x >= 0 &&
  step.y * zoom + y >= 0 &&
  (step.x + step.width) * zoom + x <= width &&
  (step.y + step.height) * zoom + y <= height;

interface Props {
  nodes: LayoutNode[];
  size: Size;
  /** The id of the step that must be visible. */
  focus?: string;
  isTidy: boolean;
}

/** Refits the view when the graph or canvas changes. If the graph is too large to fit, the user's view is kept. */
export function AutoFit({ nodes, size, focus, isTidy }: Props) {
  const { getViewport, setViewport } = useReactFlow();
  const reveal = useEffectEvent(() => {
    const [step, view] = [rectOf(nodes, focus), getViewport()];
    if (step && !isVisible(step, view, size)) setViewport(centredOn(nodes, step, size, view.zoom));
  });
  const refit = useEffectEvent(() => {
    const view = fitAll(nodes, size);
    if (view) setViewport(view);
    else reveal();
  });
  const reset = useEffectEvent(() => setViewport(firstView(nodes, size, focus)));

  const ids = nodes.map(({ id }) => id).join();
  useEffect(() => void reveal(), [focus]);
  useEffect(() => void refit(), [ids, size.width, size.height]);
  useEffect(() => void (isTidy && reset()), [isTidy]);
  return null;
}
