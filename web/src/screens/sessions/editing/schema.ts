// The part of JSON Schema that the contract uses, and what forms need to know from it.

import { isObject } from "../../../shared/values/json";
import type { JsonObject } from "../../../types";
import { uniqueName } from "../../../ui/format";

export interface Schema {
  $ref?: string;
  /** The name of the definition that it was resolved from. */
  name?: string;
  type?: string;
  description?: string;
  default?: unknown;
  examples?: unknown[];
  const?: unknown;
  enum?: string[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  patternProperties?: Record<string, Schema>;
  minProperties?: number;
  items?: Schema;
  minItems?: number;
  pattern?: string;
  minLength?: number;
  minimum?: number;
  advanced?: boolean;
  /** The setting applies only while the `type` beside it is this. */
  for_type?: string;
  language?: string;
}

export type Definitions = Record<string, Schema>;

export function resolve(schema: Schema, definitions: Definitions): Schema {
  if (!schema.$ref) return schema;
  const { $ref, ...own } = schema;
  const name = $ref.slice($ref.lastIndexOf("/") + 1);
  return { ...definitions[name], ...own, name };
}

export const variantsOf = (schema: Schema, definitions: Definitions) =>
  (schema.anyOf ?? schema.oneOf)?.map((variant) => resolve(variant, definitions));

/** The schema of a map's values. */
export const entryOf = ({ patternProperties, additionalProperties }: Schema): Schema =>
  Object.values(patternProperties ?? {})[0] ?? (typeof additionalProperties === "object" ? additionalProperties : {});

/** The constant that tells a member of a union apart, such as a table operation's `op`. */
export const tagOf = (schema: Schema) =>
  Object.values(schema.properties ?? {}).find((property) => "const" in property)?.const as string | undefined;

export function fits(value: unknown, schema: Schema): boolean {
  if ("const" in schema) return value === schema.const;
  if (schema.enum) return schema.enum.includes(value as string);
  if (schema.type === "array") return Array.isArray(value);
  if (schema.type === "null") return value === null;
  if (schema.type !== "object") return typeof value === (schema.type === "integer" ? "number" : schema.type);
  if (!isObject(value) || !(schema.required ?? []).every((name) => name in value)) return false;
  return Object.entries(schema.properties ?? {}).every(([name, it]) => !("const" in it) || value[name] === it.const);
}

/** Returns the smallest value that the schema accepts, with its defaults filled in. */
export function blankOf(given: Schema, definitions: Definitions): unknown {
  const schema = resolve(given, definitions);
  const blank = (inner: Schema) => blankOf(inner, definitions);
  if ("default" in schema) return schema.default;
  if ("const" in schema) return schema.const;
  const first = schema.examples?.[0] ?? schema.enum?.[0];
  if (first !== undefined) return first;
  const variant = variantsOf(schema, definitions)?.[0];
  if (variant) return blank(variant);
  if (schema.properties)
    return Object.fromEntries(Object.entries(schema.properties).map(([name, inner]) => [name, blank(inner)]));
  switch (schema.type) {
    case "object": {
      const entries: JsonObject = {};
      for (let left = schema.minProperties ?? 0; left > 0; left--)
        entries[uniqueName("name", Object.keys(entries))] = blank(entryOf(schema));
      return entries;
    }
    case "array":
      return Array.from({ length: schema.minItems ?? 0 }, () => blank(schema.items ?? {}));
    case "integer":
    case "number":
      return schema.minimum ?? 1;
    case "boolean":
      return false;
    default:
      return schema.pattern || schema.minLength ? "name" : "";
  }
}
