import { Menu, Portal } from "@mantine/core";
import type { Edge, OnConnectEnd } from "@xyflow/react";
import { type MouseEvent, useCallback, useState } from "react";
import { reportFailure } from "../../../shared/session/edits";
import { titleOf } from "../../../shared/workflow/kinds";
import { findStep } from "../../../shared/workflow/steps";
import type { Step } from "../../../types";
import { humanise } from "../../../ui/format";
import { connect, disconnect, exitsOf, type InsertPosition } from "../editing/commands";
import { sourceOf } from "../editing/ops";
import { Palette } from "../editing/Palette";
import { START } from "./layout";

interface EdgeChoice {
  x: number;
  y: number;
  title: string;
  /** An option either runs `act` or opens the palette to insert a step at `place`. */
  options: { label: string; act?: () => Promise<unknown>; place?: InsertPosition }[];
}

/** Shows a menu for an edge at the pointer. */
export function EdgeMenu({ choice, onClose }: { choice: EdgeChoice; onClose: () => void }) {
  const { x, y, title, options } = choice;
  const [place, setPlace] = useState<InsertPosition>();
  const point = <div style={{ position: "fixed", left: x, top: y, width: 1, height: 1 }} />;
  if (place) {
    return (
      <Portal>
        <Palette place={place} onClose={onClose}>
          {point}
        </Palette>
      </Portal>
    );
  }
  return (
    <Portal>
      <Menu opened onClose={onClose} position="bottom-start" shadow="md" clickOutsideEvents={["pointerdown"]}>
        <Menu.Target>{point}</Menu.Target>
        <Menu.Dropdown>
          <Menu.Label>{title}</Menu.Label>
          {options.map(({ label, act, place }) => (
            <Menu.Item
              key={label}
              closeMenuOnClick={!place}
              onClick={() => (act ? reportFailure(act()) : setPlace(place))}
            >
              {label}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
    </Portal>
  );
}

const INSERT = "Insert a step";
const exitOf = (edge: string) => edge.slice(sourceOf(edge).length + 1);

/** Returns React Flow handlers that connect steps, disconnect them, and insert a step on an edge. */
export function useEdgeEditing(steps: Step[]) {
  const [choice, setChoice] = useState<EdgeChoice>();

  /** An edge may be dropped anywhere on a step, not only on its handle. */
  const onConnectEnd: OnConnectEnd = (event, { fromNode, fromHandle, toNode }) => {
    const { clientX: x, clientY: y } = "changedTouches" in event ? (event.changedTouches[0] as Touch) : event;
    const other = toNode?.id ?? document.elementFromPoint(x, y)?.closest<HTMLElement>("[data-step]")?.dataset.step;
    if (!fromNode || !other || other === fromNode.id || !findStep(steps, other)) return;
    const [source, target] = fromHandle?.type === "target" ? [other, fromNode.id] : [fromNode.id, other];
    const ask = (exits: string[]) => {
      if (exits.length < 2) return connect(exits[0] ?? source, target);
      const options = exits.map((exit) => ({
        label: humanise(exitOf(exit) || "as usual"),
        act: () => connect(exit, target),
      }));
      setChoice({ x, y, title: "By which way out?", options });
    };
    reportFailure(exitsOf(source).then(ask));
  };

  // The handler is memoised, because a new one would re-render every edge.
  const onEdgeClick = useCallback(
    ({ clientX: x, clientY: y }: MouseEvent, { source, target }: Edge) => {
      const [from, to] = [findStep(steps, source), findStep(steps, target)];
      const edges = to?.after.filter((edge) => sourceOf(edge) === source) ?? [];
      if (to && source === START)
        setChoice({ x, y, title: `Start → ${titleOf(to)}`, options: [{ label: INSERT, place: { edge: { to } } }] });
      if (!from || !to || edges.length === 0) return;
      const options = edges.flatMap((edge) => [
        { label: exitOf(edge) ? `${INSERT} on “${exitOf(edge)}”` : INSERT, place: { edge: { from: edge, to } } },
        { label: exitOf(edge) ? `Disconnect “${exitOf(edge)}”` : "Disconnect", act: () => disconnect(edge, target) },
      ]);
      setChoice({ x, y, title: `${titleOf(from)} → ${titleOf(to)}`, options });
    },
    [steps],
  );

  return { handlers: { onConnectEnd, onEdgeClick }, choice, close: () => setChoice(undefined) };
}
