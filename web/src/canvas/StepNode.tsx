import { Badge } from "@mantine/core";
import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { CircleCheck, CircleMinus, CircleX, LoaderCircle, LogIn, TriangleAlert } from "lucide-react";
import { createContext, useContext } from "react";
import { useView } from "../builder/view";
import { CHANGE_COLORS } from "../cards/parts/Changes";
import type { Change, FieldChange } from "../contract";
import { NodeSubPlan } from "../history/SubPlan";
import { KindIcon } from "../step/kinds";
import { placeInWords } from "../step/plain";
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
  fields: FieldChange[];
  problem?: string;
  unsaved: boolean;
  /** No example reaches it. */
  unreached: boolean;
  /** It is a step of the draft, and not only of a plan. */
  built: boolean;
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

export function StepNode({ id, data, isConnectable }: NodeProps<StepNodeType>) {
  const { kind, title, caption, mark, fields, affected, problem, built } = data;
  const badge = badgeOf(data);
  const lit = useContext(Lights).get(id);
  // The last test says nothing of a step that would change, except why it has to.
  const light = (mark || affected || data.unsaved) && lit?.status !== "failed" ? undefined : lit;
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
      data-unreached={data.unreached || undefined}
    >
      <Handle type="target" position={Position.Top} isConnectable={isConnectable && built} />
      <button type="button" title={problem ?? title}>
        <span className="tile">{kind ? <KindIcon kind={kind} size={16} /> : <LogIn size={16} />}</span>
        <span className="step-words">
          <span className="step-title">{title}</span>
          <span className="step-caption">
            {problem ?? (fields.length > 0 ? <Difference fields={fields} /> : caption)}
            {light && light.source !== "real" && ` · ${light.source}`}
          </span>
        </span>
        {problem && <TriangleAlert size={17} color="var(--bad)" role="img" aria-label="has a problem" />}
        {LightIcon && <LightIcon className="step-light" size={18} role="img" aria-label={light.status} />}
      </button>
      {badge && (
        <span className="step-mark">
          <Badge size="xs" display="grid" color={badge.color}>
            {badge.text}
          </Badge>
        </span>
      )}
      {kind === "agent" && <NodeSubPlan step={id} />}
      <Handle type="source" position={Position.Bottom} isConnectable={isConnectable && built} />
    </div>
  );
}

function badgeOf({ unsaved, mark, affected, unreached }: StepNodeType["data"]) {
  if (unsaved) return { text: "Not saved", color: "brand" };
  if (mark) return { text: capitalise(mark), color: CHANGE_COLORS[mark] };
  if (affected) return { text: "Affected", color: "gray" };
  return unreached ? { text: "No example reaches it", color: "yellow" } : undefined;
}

/** The first changed setting, with its old and new value if they fit in a line. */
function Difference({ fields }: { fields: FieldChange[] }) {
  const { path, before, after } = fields[0] as FieldChange;
  const isShort = [before, after].every(
    (value) => value === null || (typeof value !== "object" && String(value).length < 18),
  );
  return (
    <>
      {path === "after" ? "Connections" : placeInWords(path.split(".")[0] ?? "")}
      {isShort && (
        <>
          : <del>{String(before ?? "")}</del> → <ins>{String(after ?? "none")}</ins>
        </>
      )}
      {fields.length > 1 && ` and ${fields.length - 1} more`}
    </>
  );
}
