// A control for any setting, chosen by its schema.
import { Checkbox, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { isObject } from "../../../../../shared/values/json";
import { describePath } from "../../../../../shared/workflow/describe";
import type { JsonObject } from "../../../../../types";
import { humanise } from "../../../../../ui/format";
import { lazyComponent } from "../../../../../ui/lazy";
import { blankOf, fits, resolve, type Schema, variantsOf } from "../../../editing/schema";
import { AddButton, ListField, MapField, RemoveButton } from "./Collections";
import { type Condition, ConditionField } from "./ConditionField";
import { type FieldProps, useForm } from "./context";
import { NumberField, TextField, ValueField } from "./inputs";

const CodeEditor = lazyComponent(async () => (await import("./CodeEditor")).CodeEditor);

export function Field(given: FieldProps) {
  const { definitions } = useForm();
  const schema = resolve(given.schema, definitions);
  const props = { ...given, schema };
  const { value, path, onChange } = props;
  const variants = variantsOf(schema, definitions);

  if (variants) return <Choice {...props} variants={variants} />;
  if (schema.enum) return <Choice {...props} variants={[schema]} />;
  if (schema.properties) return <ObjectFields {...props} value={value as JsonObject} />;
  if (schema.language) return <CodeEditor label={describePath(path)} code={String(value)} onChange={onChange} />;
  if (Array.isArray(value)) return <ListField {...props} value={value} />;
  if (isObject(value)) return <MapField {...props} value={value} />;
  if (schema.type === "string") return <TextField path={path} text={String(value ?? "")} onChange={onChange} />;
  if (schema.type === "integer" || schema.type === "number") return <NumberField {...props} />;
  return <ValueField {...props} />;
}

/** Shows a labelled field for each property of an object, or for those listed in `only`. */
export function ObjectFields({ schema, path, value, onChange, only }: FieldProps<JsonObject> & { only?: string[] }) {
  const properties = schema.properties ?? {};
  return (
    <Stack gap={path ? 8 : "sm"}>
      {(only ?? Object.keys(properties)).map((name) => {
        const inner = properties[name];
        if (!inner || "const" in inner) return null;
        const isUnset = JSON.stringify(value[name] ?? inner.default) === JSON.stringify(inner.default);
        if (inner.for_type && inner.for_type !== value.type && isUnset) return null;
        const place = path ? `${path}.${name}` : name;
        const change = (changed: unknown) => onChange({ ...value, [name]: changed });
        const label = labelOf(name);
        const note = inner.description && <Hint>{inner.description}</Hint>;
        return inner.type === "boolean" ? (
          <Checkbox
            key={name}
            size="xs"
            label={label}
            description={inner.description?.replaceAll("`", "")}
            checked={Boolean(value[name])}
            onChange={(event) => change(event.target.checked)}
          />
        ) : (
          <Stack key={name} gap={3}>
            <Text size="xs" fw={path ? 500 : 600} c={path ? "dimmed" : undefined}>
              {label}
            </Text>
            <Field schema={inner} path={place} value={value[name]} onChange={change} />
            {note}
          </Stack>
        );
      })}
    </Stack>
  );
}

const LABELS: Record<string, string> = {
  fn: "Work out",
  url: "URL",
  on_error: "If it fails",
  json_schema: "JSON Schema",
  csv: "CSV",
  json: "JSON",
  xlsx: "XLSX",
  pdf: "PDF",
  docx: "Word",
  pptx: "PowerPoint",
  html: "HTML",
  md: "Markdown",
};

const labelOf = (name: string) => LABELS[name] ?? humanise(name);

/** A description from the contract, whose backticks mark names. */
export function Hint({ children }: { children: string }) {
  return (
    <Text fz={11.5} lh={1.35} c="dimmed" className="hint">
      {children.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
    </Text>
  );
}

function Choice({ variants, ...props }: FieldProps & { variants: Schema[] }) {
  const { definitions } = useForm();
  const { path, value, onChange } = props;
  const real = variants.filter(({ type }) => type !== "null");
  const [first = {}] = real;

  if (real.length < variants.length) {
    if (first.type === "string" && !first.enum)
      return <TextField path={path} text={String(value ?? "")} onChange={(text) => onChange(text || null)} />;
    if (first.type === "number" || first.type === "integer") return <NumberField {...props} />;
    if (value === null)
      return <AddButton label={`Add ${describePath(path)}`} onClick={() => onChange(blankOf(first, definitions))} />;
    return (
      <Group className="inset" gap={4} wrap="nowrap" align="start">
        <div className="grow">
          <Field {...props} schema={real.length > 1 ? { anyOf: real } : first} />
        </div>
        <RemoveButton path={path} onClick={() => onChange(null)} />
      </Group>
    );
  }
  if (first.name === "Comparison") return <ConditionField {...props} value={value as Condition} />;

  const options = real.flatMap((variant): Schema[] => variant.enum?.map((word) => ({ const: word })) ?? [variant]);
  const chosen = options.findIndex((option) => fits(value, option));
  const detail = options[chosen];
  return (
    <Stack gap={6}>
      <NativeSelect
        size="xs"
        aria-label={describePath(path)}
        value={chosen}
        data={options.map((option, index) => ({ value: String(index), label: nameOf(option) }))}
        onChange={(event) => onChange(blankOf(options[Number(event.target.value)] ?? {}, definitions))}
      />
      {detail && !("const" in detail) && <Field {...props} schema={detail} />}
    </Stack>
  );
}

const nameOf = (option: Schema) =>
  labelOf(String(option.const ?? option.name ?? (option.type === "array" ? "those listed" : option.type)));
