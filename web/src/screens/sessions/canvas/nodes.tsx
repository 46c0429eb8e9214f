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
  /** Undefined for the start node. */
  kind?: string;
  title: string;
  caption: string;
  mark?: Change["kind"];
  /** Whether the step is downstream of a proposed change. */
  affected: boolean;
  fields: FieldChange[];
  problem?: string;
  need?: Need;
  /** Why the step is a placeholder. */
  reason?: string;
  unsaved: boolean;
  /** Whether no example reaches the step. */
  unreached: boolean;
  /** Whether the step is in the draft, and not only in a plan. */
  built: boolean;
  horizontal: boolean;
  /** The exits to list. Each has a handle whose id is its index. */
  exits: string[];
}>;

/** Statuses change several times a second. Passing them in node data would make React Flow measure the nodes again. */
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
  const { kind, title, caption, mark, fields, affected, problem, need, reason, built, horizontal, exits } = data;
  const connectable = isConnectable && built;
  const badge = badgeOf(data);
  const tested = useContext(StepStatusContext).get(id);
  // Hide the last test's status for a step that is about to change, unless it failed.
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
      <Handle type="target" position={horizontal ? Position.Left : Position.Top} isConnectable={connectable} />
      <Handle
        type="source"
        position={horizontal ? Position.Right : Position.Bottom}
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
      {exits.map((exit, index) => (
        <div key={index} className="step-way" title={exit}>
          <span>{exit}</span>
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

/** Shows the first changed setting, with its old and new values if they fit on a line. */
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
