import { Badge } from "@mantine/core";
import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { CircleCheck, CircleMinus, CircleX, LoaderCircle, LogIn, TriangleAlert } from "lucide-react";
import { createContext, type MouseEvent, useContext } from "react";
import { useView } from "../builder/view";
import { CHANGE_COLORS } from "../cards/parts/Changes";
import type { Change, FieldChange, Need } from "../contract";
import { NodeSubPlan } from "../history/SubPlan";
import { NEED_WORDS } from "../resources/needs";
import { KindIcon } from "../step/kinds";
import { isShort, placeInWords } from "../step/plain";
import { askToReplace } from "../step/replacing";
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
  need?: Need;
  /** Why it is a placeholder. */
  reason?: string;
  unsaved: boolean;
  /** No example reaches it. */
  unreached: boolean;
  /** It is a step of the draft, and not only of a plan. */
  built: boolean;
  sideways: boolean;
  /** The ways out that it lists, each with a handle named by its place. */
  ways: string[];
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
  const { kind, title, caption, mark, fields, affected, problem, need, reason, built, sideways, ways } = data;
  const connectable = isConnectable && built;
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
      data-needy={need || reason !== undefined || undefined}
      data-placeholder={reason !== undefined || undefined}
      data-unreached={data.unreached || undefined}
    >
      <Handle type="target" position={sideways ? Position.Left : Position.Top} isConnectable={connectable} />
      <Handle
        type="source"
        position={sideways ? Position.Right : Position.Bottom}
        isConnectable={connectable}
        style={kind === "fail" ? { opacity: 0 } : undefined}
      />
      <button type="button" title={problem ?? need?.reason ?? title}>
        <span className="tile">{kind ? <KindIcon kind={kind} size={16} /> : <LogIn size={16} />}</span>
        <span className="step-words">
          <span className="step-title">{title}</span>
          <span className="step-caption">
            {problem ??
              (fields.length > 0 ? (
                <Difference fields={fields} />
              ) : need && !light ? (
                NEED_WORDS[need.kind].lack
              ) : (
                caption
              ))}
            {light && light.source !== "real" && ` · ${light.source}`}
          </span>
        </span>
        {problem && <TriangleAlert size={17} color="var(--bad)" role="img" aria-label="has a problem" />}
        {LightIcon && <LightIcon className="step-light" size={18} role="img" aria-label={light.status} />}
      </button>
      {reason !== undefined && <Reason id={id} reason={reason} replaceable={connectable} />}
      {ways.map((way, index) => (
        <div key={index} className="step-way" title={way}>
          <span>{way}</span>
          <Handle type="source" id={String(index)} position={Position.Right} isConnectable={connectable} />
        </div>
      ))}
      {badge && (
        <span className="step-mark">
          <Badge size="xs" display="grid" color={badge.color}>
            {badge.text}
          </Badge>
        </span>
      )}
      {kind === "agent" && <NodeSubPlan step={id} />}
    </div>
  );
}

function Reason({ id, reason, replaceable }: { id: string; reason: string; replaceable: boolean }) {
  function replace(event: MouseEvent) {
    event.stopPropagation();
    askToReplace(id);
  }
  return (
    <div className="step-reason">
      <p title={reason}>{reason}</p>
      {replaceable && (
        <button type="button" onClick={replace}>
          Replace it…
        </button>
      )}
    </div>
  );
}

function badgeOf({ unsaved, mark, affected, unreached, need, reason }: StepNodeType["data"]) {
  if (unsaved) return { text: "Not saved", color: "brand" };
  if (mark) return { text: capitalise(mark), color: CHANGE_COLORS[mark] };
  if (reason !== undefined) return { text: NEED_WORDS.placeholder.badge, color: "yellow" };
  if (need) return { text: NEED_WORDS[need.kind].badge, color: "yellow" };
  if (affected) return { text: "Affected", color: "gray" };
  return unreached ? { text: "No example reaches it", color: "yellow" } : undefined;
}

/** The first changed setting, with its old and new value if they fit in a line. */
function Difference({ fields }: { fields: FieldChange[] }) {
  const { path, before, after } = fields[0] as FieldChange;
  const fits = isShort(before, 18) && isShort(after, 18);
  return (
    <>
      {path === "after" ? "Connections" : placeInWords(path.split(".")[0] ?? "")}
      {fits && (
        <>
          : <del>{String(before ?? "")}</del> → <ins>{String(after ?? "none")}</ins>
        </>
      )}
      {fields.length > 1 && ` and ${fields.length - 1} more`}
    </>
  );
}
