// Converts examples to form state and back.
import { upload } from "../../../../api/http";
import type { EarlierTurnSent, ExampleSent, ParsedValue } from "../../../../contract";
import { isFileList } from "../../../../shared/values/ChosenFiles";
import { isFile } from "../../../../shared/values/files";
import { isFlatRows, toCsv } from "../../../../shared/values/json";
import { isSummary } from "../../../../shared/values/summaries";
import type { JsonObject } from "../../../../types";

export type FieldRole = "input" | "expected";

export const DEFAULT_NAMES = { input: "data", expected: "result" };

type Named = { name: string; type?: string };

export interface Pasted {
  text: string;
  /** Use the text as it is, without parsing it. */
  plain?: boolean;
  /** The original value, until the text is edited. Parsing the text again could change its types. */
  exact?: { value: unknown };
  /** The value has no text: it is a file, or too large for a box. */
  held?: boolean;
}

/** What an input that keeps files as files takes. */
export type Wants = "file" | "files";

export const wantsOf = (type?: string) => (type === "file" || type === "files" ? type : undefined);

export interface Field extends Pasted {
  name: string;
  wants?: Wants;
}

interface Turn {
  input: Field[];
  rest: Omit<EarlierTurnSent, "inputs">;
}

export interface ExampleForm {
  input: Field[];
  expected: Field[];
  replies: Field[];
  earlier: Turn[];
  /** The parts of the example that the form has no fields for, such as approvals. */
  rest: ExampleSent;
}

export const parseContent = (role: FieldRole, content: File | string) =>
  upload<ParsedValue>(
    `/read/${role}?name=${typeof content === "string" ? "" : encodeURIComponent(content.name)}`,
    content,
  );

export const withoutText = (value: unknown): Pasted => ({ text: "", exact: { value }, held: true });

export function pastedFrom(value: unknown, role: FieldRole): Pasted {
  if (isFile(value) || isFileList(value) || isSummary(value)) return withoutText(value);
  const asTable = role === "expected" && isFlatRows(value) && Object.keys(value[0] ?? {}).length > 1;
  if (asTable) return { text: toCsv(value), exact: { value } };
  return { text: typeof value === "string" ? value : JSON.stringify(value, null, 1), exact: { value } };
}

export const holdsFile = (value: unknown) => isFile(value) || (isSummary(value) && value.$summary.type === "file");

const filled = (values: JsonObject, role: FieldRole): Field[] =>
  Object.entries(values).map(([name, value]) => ({ name, ...pastedFrom(value, role) }));

function fieldsFrom(values: JsonObject, slots: Named[], role: FieldRole): Field[] {
  const given = filled(values, role);
  const fields = given.length > 0 ? given : slots.map(({ name }) => ({ name, text: "" }));
  const wants = (name: string): Wants | undefined =>
    wantsOf(slots.find((slot) => slot.name === name)?.type) ??
    (isFileList(values[name]) ? "files" : holdsFile(values[name]) ? "file" : undefined);
  if (fields.length === 0) return [blankField(DEFAULT_NAMES[role], [])];
  return fields.map((field) => ({ ...field, wants: wants(field.name) }));
}

/** Returns an empty field named `stem`, with a number added if that name is taken. */
export function blankField(stem: string, others: Field[]): Field {
  let name = stem;
  for (let number = 2; others.some((field) => field.name === name); number++) name = `${stem}${number}`;
  return { name, text: "" };
}

export function formFrom(example: ExampleSent, card: { inputs: Named[]; outputs: Named[] }): ExampleForm {
  const { inputs = {}, expect, replies = {}, earlier = [], ...rest } = example;
  return {
    input: fieldsFrom(inputs, card.inputs, "input"),
    expected: fieldsFrom(expect ?? {}, card.outputs, "expected"),
    replies: filled(replies, "input"),
    earlier: earlier.map(({ inputs, ...rest }) => ({ input: fieldsFrom(inputs, card.inputs, "input"), rest })),
    rest,
  };
}

export const emptied = (fields: Field[]) => fields.map(({ name, wants }) => ({ name, wants, text: "" }));

export function blankLike(form: ExampleForm): ExampleForm {
  return { input: emptied(form.input), expected: emptied(form.expected), replies: [], earlier: [], rest: {} };
}

export const isFilled = (pasted: Pasted) => pasted.exact !== undefined || pasted.text.trim() !== "";

export const isBlank = (form: ExampleForm) =>
  ![...form.input, ...form.expected, ...form.replies].some(isFilled) && !form.rest.calls && !form.rest.fails;

async function valueFrom(pasted: Pasted, role: FieldRole): Promise<unknown> {
  if (pasted.plain) return pasted.text;
  return pasted.exact ? pasted.exact.value : (await parseContent(role, pasted.text)).value;
}

async function valuesFrom(fields: Field[], role: FieldRole, place: string): Promise<JsonObject> {
  const values = new Map<string, unknown>();
  for (const field of fields.filter(isFilled)) {
    const name = field.name.trim();
    if (!name) throw new Error(`${place} has a value with no name.`);
    if (values.has(name)) throw new Error(`${place} has two values named “${name}”.`);
    values.set(name, await valueFrom(field, role));
  }
  return Object.fromEntries(values);
}

/** Blank boxes and blank examples are left out. */
export async function examplesFrom(forms: ExampleForm[]): Promise<ExampleSent[]> {
  const examples = [];
  for (const [index, form] of forms.entries()) {
    if (isBlank(form)) continue;
    const place = `Example ${index + 1}`;
    const inputs = await valuesFrom(form.input, "input", place);
    const expect = await valuesFrom(form.expected, "expected", place);
    const replies = await valuesFrom(form.replies, "input", place);
    const earlier = [];
    for (const { input, rest } of form.earlier.filter(({ input }) => input.some(isFilled))) {
      earlier.push({ ...rest, inputs: await valuesFrom(input, "input", place) });
    }
    examples.push({ ...form.rest, earlier, inputs, expect: Object.keys(expect).length > 0 ? expect : null, replies });
  }
  return examples;
}
