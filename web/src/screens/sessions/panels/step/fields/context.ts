import { createContext, useContext } from "react";
import type { Fault, ScopeValue } from "../../../../../contract";
import type { Definitions, Schema } from "../../../editing/schema";

interface Form {
  definitions: Definitions;
  problems: Fault[];
  /** The settings in which templates are evaluated. */
  templated: string[];
  readable: (path: string) => Promise<ScopeValue[]>;
}

export const FormContext = createContext<Form>({
  definitions: {},
  problems: [],
  templated: [],
  readable: async () => [],
});

export const useForm = () => useContext(FormContext);

export interface FieldProps<Value = unknown> {
  schema: Schema;
  /** The field's path as the validator reports it, such as `operations.0.where.left`. */
  path: string;
  value: Value;
  onChange: (value: unknown) => void;
}

export const useHasProblem = (path: string) =>
  useForm().problems.some(({ field }) => `${field}.`.startsWith(`${path}.`));
