import { Badge } from "@mantine/core";
import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { CircleCheck, CircleMinus, CircleX, LoaderCircle, LogIn, TriangleAlert } from "lucide-react";
import { createContext, useContext } from "react";
import { useView } from "../builder/view";
import { CHANGE_COLORS } from "../cards/parts/Changes";
import type { Change } from "../contract";
import { NodeSubPlan } from "../history/SubPlan";
import { KindIcon } from "../step/kinds";
import { capitalise } from "../ui/words";
import type { Light } from "./lights";

export type StepNodeType = Node<{
  /** Absent for the inputs. */
  kind?: string;
  title: string;
  caption: string;
  mark?: Change["kind"];
  /** It comes after a step that would change. */
  affected: boolean;
  problem?: string;
}>;

/** Lights change several times a second, so they bypass the nodes, which would be measured again. */
export const Lights = createContext(new Map<string, Light>());

const LIGHT_ICONS = {
  running: LoaderCircle,
  waiting: LoaderCircle,
  held: CircleX,
  succeeded: CircleCheck,
  failed: CircleX,
  skipped: CircleMinus,
};

export function StepNode({ id, data: { kind, title, caption, mark, affected, problem } }: NodeProps<StepNodeType>) {
  const lit = useContext(Lights).get(id);
  // The last test says nothing of a step that would change, except why it has to.
  const light = (mark || affected) && lit?.status !== "failed" ? undefined : lit;
  const selected = useView((view) => view.step === id);
  const LightIcon = light && LIGHT_ICONS[light.status];
  return (
    <div
      className="step"
      data-step={kind && id}
      data-mark={mark}
      data-light={light?.status}
      data-selected={selected || undefined}
      data-problem={problem && true}
    >
      <Handle type="target" position={Position.Top} isConnectable={false} />
      <button type="button" title={problem ?? title}>
        <span className="tile">{kind ? <KindIcon kind={kind} size={16} /> : <LogIn size={16} />}</span>
        <span className="step-words">
          <span className="step-title">{title}</span>
          <span className="step-caption">
            {problem ?? caption}
            {light && light.source !== "real" && ` · ${light.source}`}
          </span>
        </span>
        {problem && <TriangleAlert size={17} color="var(--bad)" role="img" aria-label="has a problem" />}
        {LightIcon && <LightIcon className="step-light" size={18} role="img" aria-label={light.status} />}
      </button>
      {(mark || affected) && (
        <span className="step-mark">
          <Badge size="xs" display="grid" color={mark ? CHANGE_COLORS[mark] : "gray"}>
            {capitalise(mark ?? "affected")}
          </Badge>
        </span>
      )}
      {kind === "agent" && <NodeSubPlan step={id} />}
      <Handle type="source" position={Position.Bottom} isConnectable={false} />
    </div>
  );
}
