import { Badge } from "@mantine/core";
import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { CircleCheck, CircleMinus, CircleX, LoaderCircle, LogIn, TriangleAlert } from "lucide-react";
import { createContext, type MouseEvent, useContext } from "react";
import type { Change, FieldChange, Need } from "../../../contract";
import { AgentPlanPopup } from "../../../shared/runs/AgentPlan";
import { useView } from "../../../shared/session/view";
import { CHANGE_COLORS } from "../../../shared/workflow/Changes";
import { describePath, isShort } from "../../../shared/workflow/describe";
import { KindIcon } from "../../../shared/workflow/kinds";
import { capitalise } from "../../../ui/format";
import { askToReplace } from "../conversation/focus";
import { NEED_LABELS } from "../needs/needs";
import type { StepStatus } from "./statuses";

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
export const StepStatusContext = createContext(new Map<string, StepStatus>());

const STATUS_ICONS = {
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
  const tested = useContext(StepStatusContext).get(id);
  // The last test says nothing of a step that would change, except why it has to.
  const shown = (mark || affected || data.unsaved) && tested?.status !== "failed" ? undefined : tested;
  const selected = useView((view) => view.step === id);
  const StatusIcon = shown && STATUS_ICONS[shown.status];
  return (
    <div
      className="step"
      data-step={kind && id}
      data-mark={mark}
      data-light={shown?.status}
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
              ) : need && !shown ? (
                NEED_LABELS[need.kind].lack
              ) : (
                caption
              ))}
            {shown && shown.source !== "real" && ` · ${shown.source}`}
          </span>
        </span>
        {problem && <TriangleAlert size={17} color="var(--bad)" role="img" aria-label="has a problem" />}
        {StatusIcon && <StatusIcon className="step-light" size={18} role="img" aria-label={shown.status} />}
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
      {kind === "agent" && <AgentPlanPopup step={id} />}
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
  if (reason !== undefined) return { text: NEED_LABELS.placeholder.badge, color: "yellow" };
  if (need) return { text: NEED_LABELS[need.kind].badge, color: "yellow" };
  if (affected) return { text: "Affected", color: "gray" };
  return unreached ? { text: "No example reaches it", color: "yellow" } : undefined;
}

/** The first changed setting, with its old and new value if they fit in a line. */
function Difference({ fields }: { fields: FieldChange[] }) {
  const { path, before, after } = fields[0] as FieldChange;
  const fits = isShort(before, 18) && isShort(after, 18);
  return (
    <>
      {path === "after" ? "Connections" : describePath(path.split(".")[0] ?? "")}
      {fits && (
        <>
          : <del>{String(before ?? "")}</del> → <ins>{String(after ?? "none")}</ins>
        </>
      )}
      {fields.length > 1 && ` and ${fields.length - 1} more`}
    </>
  );
}

export type NoteNodeType = Node<{ text: string }>;

export function NoteNode({ id, data }: NodeProps<NoteNodeType>) {
  const selected = useView((view) => view.step === id);
  return (
    <button type="button" className="canvas-note prose nowheel" data-note={id} data-selected={selected || undefined}>
      {data.text || "An empty note"}
    </button>
  );
}
