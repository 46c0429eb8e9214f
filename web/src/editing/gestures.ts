// What the palette, the canvas and the keys do to the draft as it is shown.
import { post } from "../api/http";
import { closePanel, selectStep } from "../builder/view";
import type { CanvasFrame, Checked, Note, ReadyStep, StepKind } from "../contract";
import { useSession } from "../session/store";
import { bodyOf, findStep } from "../step/find";
import { kindName } from "../step/kinds";
import type { Step } from "../types";
import { freeName } from "../ui/words";
import type { Kinds } from "./catalogue";
import { edit, workflowPath } from "./change";
import { duplication, idsIn, ownerOf } from "./ops";
import { blankOf } from "./schema";
import { forgetTyped } from "./typed";

const shown = () => useSession.getState().canvas as CanvasFrame;

export async function exitsOf(id: string): Promise<string[]> {
  const { exits } = await post<Checked>(`${workflowPath()}/check`, { revision: shown().revision });
  return exits[id] ?? [];
}

/** An entry of the palette: a kind of step, perhaps with the settings of a connection's action or tool. */
export type Addable = StepKind & { ready?: ReadyStep };

/** A new step follows `after`, or else the last one that is no output: at the top, or in the body of `inside`. */
export interface Place {
  after?: Step;
  inside?: Step;
  /** The step whose id, title and wires it takes over. */
  instead?: Step;
  /** The wire that it goes on: from an entry of the step's `after`, or with none from the start. */
  wire?: { from?: string; to: Step };
}

export async function addStep(kind: Addable, { definitions }: Kinds, place: Place) {
  const { revision, draft, ghost } = shown();
  const blank = { ...(blankOf(definitions[kind.definition] ?? {}, definitions) as Step), ...kind.ready?.fields };
  if (place.instead) {
    const { id, title } = place.instead;
    await edit(revision, [{ op: "replace", step: { ...blank, id, title } }]);
    return;
  }
  const id = freeName(kind.kind, idsIn([...draft.steps, ...(ghost?.steps ?? [])]));
  const step = { ...blank, id, title: kind.ready?.title ?? kindName(kind.kind) };
  if (place.wire) {
    const { from, to } = place.wire;
    await edit(revision, [{ op: "add", step: { ...step, after: from ? [from] : [] }, before: to.id }]);
  } else {
    const siblings = (place.inside && bodyOf(place.inside)) ?? draft.steps;
    const last = place.after ?? siblings.findLast((step) => step.kind !== "output");
    const after = last ? (await exitsOf(last.id)).slice(0, 1) : [];
    const parent = place.inside ?? (last && ownerOf(draft.steps, last.id));
    await edit(revision, [{ op: "add", step: { ...step, after }, parent: parent?.id }]);
  }
  selectStep(id);
}

export async function removeStep(step: Step) {
  await edit(shown().revision, [{ op: "remove", step: step.id }]);
  forgetTyped(step.id);
  closePanel();
}

export async function duplicateStep(step: Step) {
  if (step.kind === "placeholder") throw new Error("A placeholder cannot be duplicated. Replace it first.");
  const { ops, id } = duplication(shown().draft.steps, step);
  await edit(shown().revision, ops);
  selectStep(id);
}

const setNotes = (notes: Note[]) => edit(shown().revision, [{ op: "update", fields: { notes } }]);

export async function addNote() {
  const { steps, notes } = shown().draft;
  const id = freeName("note", [...idsIn(steps), ...notes.map(({ id }) => id)]);
  await setNotes([...notes, { id, text: "" }]);
  selectStep(id);
}

export async function removeNote(id: string) {
  await setNotes(shown().draft.notes.filter((note) => note.id !== id));
  forgetTyped(id);
  closePanel();
}

export const connect = (source: string, target: string) => edit(shown().revision, [{ op: "connect", source, target }]);

export const disconnect = (source: string, target: string) =>
  edit(shown().revision, [{ op: "disconnect", source, target }]);

/** A step that only a waiting plan has cannot be edited by hand. */
export const useBuiltStep = (id: string | null) =>
  useSession(({ canvas }) => (id ? findStep(canvas?.draft.steps ?? [], id) : undefined));
