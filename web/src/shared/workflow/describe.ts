// Describes a step's settings in plain words. A setting without a description here is shown as it is.
import { type AllOf, type AnyOf, type Comparison, OPERATOR_LABELS, type TableStep } from "../../contract";
import type { Step } from "../../types";
import { capitalise, humanise } from "../../ui/format";
import { isObject } from "../values/json";

type Condition = Comparison | AllOf | AnyOf;

const NOT_SETTINGS = new Set(["id", "kind", "title", "after", "steps"]);

/** A lone `{{ row.amount }}` reads as `amount`, and a fixed text is quoted. */
function term(value: unknown): string {
  if (Array.isArray(value)) return value.map(term).join(", ");
  if (typeof value !== "string") return JSON.stringify(value);
  const expression = /^\{\{([^{}]*)\}\}$/.exec(value)?.[1]?.trim();
  if (expression === undefined) return `“${value}”`;
  return expression.replace(/\brow(?:\.(\w+)|\[(["'])(.*?)\2\])/g, "$1$3");
}

export function describeCondition(condition: Condition, nested = false): string {
  if ("op" in condition) {
    const { left, op, right, ignore_case } = condition;
    const words = [term(left), OPERATOR_LABELS[op] ?? op, ...(op.endsWith("empty") ? [] : [term(right)])];
    return words.join(" ") + (ignore_case ? " (in any case)" : "");
  }
  const [parts, joint] = "all" in condition ? [condition.all, " and "] : [condition.any, " or "];
  const text = parts.map((part) => describeCondition(part, true)).join(joint);
  return nested && parts.length > 1 ? `(${text})` : text;
}

export function describeOperation(operation: TableStep["operations"][number]): unknown {
  const anyCase = "ignore_case" in operation && operation.ignore_case ? " (in any case)" : "";
  switch (operation.op) {
    case "filter":
      return `Keep rows where ${describeCondition(operation.where)}`;
    case "sort":
      return `Sort by ${operation.by.map((key) => `${term(key.value)}, ${key.descending ? "highest" : "lowest"} first`).join("; then ")}`;
    case "limit":
      return `Keep the first ${term(operation.count)}`;
    case "dedupe":
      return `Keep the ${operation.keep} row for each ${term(operation.by) || "set of identical rows"}${anyCase}`;
    case "only_new":
      return `Keep the rows ${operation.by.length ? `whose ${term(operation.by)}` : "that"} no earlier run saw`;
    case "group": {
      const results = Object.entries(operation.aggregates).map(
        ([name, { fn, of }]) => `${name} is the ${fn.replace("_", " ")} of ${of === null ? "rows" : term(of)}`,
      );
      const keys = term(Object.values(operation.by));
      return [keys ? `One row for each ${keys}` : "One row in all", ...results].join("; ");
    }
    case "join": {
      const kept = operation.keep === "both" ? "all rows of both" : `${operation.keep} rows`;
      const several = { one: "", all: ", once for each match", first: ", with the first match" }[operation.matches];
      return `Match ${term(operation.key)} with ${term(operation.other_key)} in ${term(operation.other)}${anyCase}, and keep ${kept}${several}`;
    }
    case "append":
      return `Add the rows of ${term(operation.other)}`;
    case "columns": {
      const set = Object.entries(operation.set).map(([name, value]) =>
        name === term(value) ? name : `${name} = ${term(value)}`,
      );
      const kept = set.length ? [`${operation.only ? "keep only" : "set"} ${set.join(", ")}`] : [];
      return capitalise([...kept, ...operation.drop.map((name) => `drop ${name}`)].join("; "));
    }
    default:
      return operation;
  }
}

function describeSetting(step: Step, field: string, value: unknown): unknown {
  if (step.kind === "table" && field === "operations") return step.operations.map(describeOperation);
  if (step.kind === "branch" && field === "cases")
    return step.cases.map(({ name, when }) => `${name}: when ${describeCondition(when)}`);
  if (step.kind === "loop" && field === "until" && step.until) return describeCondition(step.until);
  return value === true ? "Yes" : value;
}

const isUnset = (value: unknown) =>
  value === null || value === false || ((Array.isArray(value) || isObject(value)) && Object.keys(value).length === 0);

export const describeSettings = (step: Step): [label: string, value: unknown][] =>
  Object.entries(step)
    .filter(([field, value]) => !NOT_SETTINGS.has(field) && !isUnset(value))
    .toSorted(([a], [b]) => Number(a === "on_error") - Number(b === "on_error"))
    .map(([field, value]) => [humanise(field), describeSetting(step, field, value)]);

/** Whether a value fits in a line of text. */
export const isShort = (value: unknown, characters: number) =>
  value === null || (typeof value !== "object" && String(value).length < characters);

/** The source and the name in a setting that is only `{{ source.name }}`. */
export const loneReference = (value: unknown) =>
  typeof value === "string" ? (/^\{\{\s*(\w+)\.(\w+)\s*\}\}$/.exec(value)?.slice(1) ?? []) : [];

/** `operations[0].where` as "Operations › 1 › where". */
export const describePath = (path: string) =>
  humanise((path.match(/[^.[\]]+/g) ?? []).map((part) => (/^\d+$/.test(part) ? Number(part) + 1 : part)).join(" › "));
