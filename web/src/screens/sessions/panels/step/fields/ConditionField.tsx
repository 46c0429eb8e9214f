import { Checkbox, Group, NativeSelect, Stack } from "@mantine/core";
import { type AllOf, type AnyOf, type Comparison, OPERATOR_LABELS } from "../../../../../contract";
import { describePath } from "../../../../../shared/workflow/describe";
import { blankOf } from "../../../editing/schema";
import { AddButton, RemoveButton } from "./Collections";
import { type FieldProps, useForm } from "./context";
import { Field } from "./Field";

export type Condition = Comparison | AllOf | AnyOf;

const JOINTS = [
  { value: "all", label: "All of these hold" },
  { value: "any", label: "Any of these holds" },
];

/** Edits a condition. The And and Or buttons turn a comparison into the first member of a group. */
export function ConditionField({ schema, path, value, onChange }: FieldProps<Condition>) {
  const { definitions } = useForm();
  const comparison = definitions.Comparison ?? {};
  const blank = () => blankOf(comparison, definitions);
  const place = describePath(path);

  if ("op" in value) {
    const side = (name: "left" | "right") => (
      <Field
        schema={comparison.properties?.[name] ?? {}}
        path={`${path}.${name}`}
        value={value[name]}
        onChange={(changed) => onChange({ ...value, [name]: changed })}
      />
    );
    return (
      <Stack gap={4}>
        {side("left")}
        <div className="comparison">
          <NativeSelect
            size="xs"
            aria-label={`${place}: comparison`}
            value={value.op}
            data={comparison.properties?.op?.enum?.map((op) => ({ value: op, label: OPERATOR_LABELS[op] ?? op }))}
            onChange={(event) => onChange({ ...value, op: event.target.value })}
          />
          {!value.op.endsWith("empty") && side("right")}
        </div>
        <Group gap={2}>
          <Checkbox
            size="xs"
            mr="auto"
            label="Ignore case"
            checked={value.ignore_case}
            onChange={(event) => onChange({ ...value, ignore_case: event.target.checked })}
          />
          {!/\.all\.\d+$/.test(path) && (
            <AddButton label={`${place}: and`} onClick={() => onChange({ all: [value, blank()] })}>
              And
            </AddButton>
          )}
          {!/\.any\.\d+$/.test(path) && (
            <AddButton label={`${place}: or`} onClick={() => onChange({ any: [value, blank()] })}>
              Or
            </AddButton>
          )}
        </Group>
      </Stack>
    );
  }

  const [joint, parts] = "all" in value ? ["all", value.all] : ["any", value.any];
  const store = (changed: unknown[]) => onChange(changed.length === 1 ? changed[0] : { [joint]: changed });
  return (
    <Stack gap={8}>
      <NativeSelect
        size="xs"
        w="fit-content"
        aria-label={place}
        data={JOINTS}
        value={joint}
        onChange={(event) => onChange({ [event.target.value]: parts })}
      />
      {parts.map((part, index) => (
        <Group key={`${parts.length}:${index}`} className="clause" gap={2} wrap="nowrap" align="start">
          <div className="grow">
            <ConditionField
              schema={schema}
              path={`${path}.${joint}.${index}`}
              value={part}
              onChange={(changed) => onChange({ [joint]: parts.with(index, changed as Condition) })}
            />
          </div>
          <RemoveButton
            path={`${path}.${joint}.${index}`}
            disabled={parts.length === 1}
            onClick={() => store(parts.toSpliced(index, 1))}
          />
        </Group>
      ))}
      <AddButton label={`Add to ${place}`} onClick={() => store([...parts, blank()])}>
        Add a condition
      </AddButton>
    </Stack>
  );
}
