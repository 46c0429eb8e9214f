import type { Edge, OnConnectEnd } from "@xyflow/react";
import { type MouseEvent, useCallback, useState } from "react";
import { attempt } from "../editing/change";
import { connect, disconnect, exitsOf } from "../editing/gestures";
import { sourceOf } from "../editing/ops";
import { findStep } from "../step/find";
import { titleOf } from "../step/kinds";
import type { Step } from "../types";
import { humanise } from "../ui/words";
import { START } from "./layout";
import type { WireChoice } from "./WireMenu";

const INSERT = "Insert a step";
const wayOf = (edge: string) => edge.slice(sourceOf(edge).length + 1);

/** Drawing and cutting wires between these steps, and putting a step on one. */
export function useWiring(steps: Step[]) {
  const [choice, setChoice] = useState<WireChoice>();

  /** A wire may be dropped anywhere on a step, not only on its dot. */
  const onConnectEnd: OnConnectEnd = (event, { fromNode, fromHandle, toNode }) => {
    const { clientX: x, clientY: y } = "changedTouches" in event ? (event.changedTouches[0] as Touch) : event;
    const other = toNode?.id ?? document.elementFromPoint(x, y)?.closest<HTMLElement>("[data-step]")?.dataset.step;
    if (!fromNode || !other || other === fromNode.id || !findStep(steps, other)) return;
    const [source, target] = fromHandle?.type === "target" ? [other, fromNode.id] : [fromNode.id, other];
    const ask = (exits: string[]) => {
      if (exits.length < 2) return connect(exits[0] ?? source, target);
      const options = exits.map((exit) => ({
        label: humanise(wayOf(exit) || "as usual"),
        act: () => connect(exit, target),
      }));
      setChoice({ x, y, title: "By which way out?", options });
    };
    attempt(exitsOf(source).then(ask));
  };

  // Every wire is given this handler, and would be drawn again for a new one.
  const onEdgeClick = useCallback(
    ({ clientX: x, clientY: y }: MouseEvent, { source, target }: Edge) => {
      const [from, to] = [findStep(steps, source), findStep(steps, target)];
      const edges = to?.after.filter((edge) => sourceOf(edge) === source) ?? [];
      if (to && source === START)
        setChoice({ x, y, title: `Start → ${titleOf(to)}`, options: [{ label: INSERT, place: { wire: { to } } }] });
      if (!from || !to || edges.length === 0) return;
      const options = edges.flatMap((edge) => [
        { label: wayOf(edge) ? `${INSERT} on “${wayOf(edge)}”` : INSERT, place: { wire: { from: edge, to } } },
        { label: wayOf(edge) ? `Disconnect “${wayOf(edge)}”` : "Disconnect", act: () => disconnect(edge, target) },
      ]);
      setChoice({ x, y, title: `${titleOf(from)} → ${titleOf(to)}`, options });
    },
    [steps],
  );

  return { handlers: { onConnectEnd, onEdgeClick }, choice, close: () => setChoice(undefined) };
}
