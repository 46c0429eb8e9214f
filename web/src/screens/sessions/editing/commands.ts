// The edits that the palette, the canvas and keyboard shortcuts make to the draft.
import { post } from "../../../api/http";
import type { CanvasFrame, EditCheck, Note, ReadyStep, StepKind } from "../../../contract";
import { editDraft, workflowPath } from "../../../shared/session/edits";
import { useSession } from "../../../shared/session/store";
import { closePanel, selectStep } from "../../../shared/session/view";
import { kindName } from "../../../shared/workflow/kinds";
import { bodyOf, findStep } from "../../../shared/workflow/steps";
import type { Step } from "../../../types";
import { uniqueName } from "../../../ui/format";
import type { Kinds } from "./catalogue";
import { duplicateOps, idsIn, parentOf } from "./ops";
import { blankOf } from "./schema";
import { discardUnsaved } from "./unsaved";

const currentCanvas = () => useSession.getState().canvas as CanvasFrame;

export async function exitsOf(id: string): Promise<string[]> {
  const { exits } = await post<EditCheck>(`${workflowPath()}/check`, { revision: currentCanvas().revision });
  return exits[id] ?? [];
}

/** A kind of step, optionally with the preset fields of a connection's action or tool. */
export type PaletteEntry = StepKind & { ready?: ReadyStep };

/**
 * Where to insert a step. By default it follows the last non-output step, at the top level or in the body of `inside`.
 */
export interface InsertPosition {
  after?: Step;
  inside?: Step;
  /** The step to replace. The new step takes its id, title and edges. */
  instead?: Step;
  /** The edge to insert on. `from` is an entry of the target's `after`, or undefined for the start node. */
  edge?: { from?: string; to: Step };
}

export async function addStep(kind: PaletteEntry, { definitions }: Kinds, place: InsertPosition) {
  const { revision, draft, ghost } = currentCanvas();
  const blank = { ...(blankOf(definitions[kind.definition] ?? {}, definitions) as Step), ...kind.ready?.fields };
  if (place.instead) {
    const { id, title } = place.instead;
    await editDraft(revision, [{ op: "replace", step: { ...blank, id, title } }]);
    return;
  }
  const id = uniqueName(kind.kind, idsIn([...draft.steps, ...(ghost?.steps ?? [])]));
  const step = { ...blank, id, title: kind.ready?.title ?? kindName(kind.kind) };
  if (place.edge) {
    const { from, to } = place.edge;
    await editDraft(revision, [{ op: "add", step: { ...step, after: from ? [from] : [] }, before: to.id }]);
  } else {
    const siblings = (place.inside && bodyOf(place.inside)) ?? draft.steps;
    const last = place.after ?? siblings.findLast((step) => step.kind !== "output");
    const after = last ? (await exitsOf(last.id)).slice(0, 1) : [];
    const parent = place.inside ?? (last && parentOf(draft.steps, last.id));
    await editDraft(revision, [{ op: "add", step: { ...step, after }, parent: parent?.id }]);
  }
  selectStep(id);
}

export async function removeStep(step: Step) {
  await editDraft(currentCanvas().revision, [{ op: "remove", step: step.id }]);
  discardUnsaved(step.id);
  closePanel();
}

export async function duplicateStep(step: Step) {
  if (step.kind === "placeholder") throw new Error("A placeholder cannot be duplicated. Replace it first.");
  const { ops, id } = duplicateOps(currentCanvas().draft.steps, step);
  await editDraft(currentCanvas().revision, ops);
  selectStep(id);
}

const setNotes = (notes: Note[]) => editDraft(currentCanvas().revision, [{ op: "update", fields: { notes } }]);

export async function addNote() {
  const { steps, notes } = currentCanvas().draft;
  const id = uniqueName("note", [...idsIn(steps), ...notes.map(({ id }) => id)]);
  await setNotes([...notes, { id, text: "" }]);
  selectStep(id);
}

export async function removeNote(id: string) {
  await setNotes(currentCanvas().draft.notes.filter((note) => note.id !== id));
  discardUnsaved(id);
  closePanel();
}

export const connect = (source: string, target: string) =>
  editDraft(currentCanvas().revision, [{ op: "connect", source, target }]);

export const disconnect = (source: string, target: string) =>
  editDraft(currentCanvas().revision, [{ op: "disconnect", source, target }]);

/** Finds a step in the draft. A step that exists only in a pending plan cannot be edited by hand. */
export const useDraftStep = (id: string | null) =>
  useSession(({ canvas }) => (id ? findStep(canvas?.draft.steps ?? [], id) : undefined));
