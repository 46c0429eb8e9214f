// Fields that edit lists and maps.
import { ActionIcon, Button, CloseButton, Group, Menu, Stack, Text, TextInput } from "@mantine/core";
import { ArrowUp, Plus } from "lucide-react";
import { type ComponentProps, useState } from "react";
import type { TableStep } from "../../../../../contract";
import { describeOperation, describePath } from "../../../../../shared/workflow/describe";
import type { JsonObject } from "../../../../../types";
import { Collapsible } from "../../../../../ui/Collapsible";
import { humanise, uniqueName } from "../../../../../ui/format";
import { blankOf, entryOf, fits, resolve, type Schema, tagOf, variantsOf } from "../../../editing/schema";
import { type FieldProps, useForm } from "./context";
import { Field } from "./Field";
import { stopEscape } from "./ValuePicker";

export function AddButton({ label, children = "Add", ...rest }: { label: string } & ComponentProps<"button">) {
  return (
    <Button
      size="compact-xs"
      variant="subtle"
      w="fit-content"
      aria-label={label}
      leftSection={<Plus size={13} />}
      {...rest}
    >
      {children}
    </Button>
  );
}

export function RemoveButton({ path, ...rest }: { path: string; disabled?: boolean; onClick: () => void }) {
  return <CloseButton size="sm" mt={4} aria-label={`Remove ${describePath(path)}`} {...rest} />;
}

/** A button that turns a list or map back into a single value, where the schema allows any type. */
function Unwrap({ schema, onChange }: Pick<FieldProps, "schema" | "onChange">) {
  if (schema.type) return null;
  return (
    <Button
      size="compact-xs"
      variant="subtle"
      color="gray"
      onClick={() => onChange(schema.default === null ? null : "")}
    >
      Use a single value
    </Button>
  );
}

export function ListField({ schema, path, value, onChange }: FieldProps<unknown[]>) {
  const { definitions, problems } = useForm();
  const [added, setAdded] = useState(-1);
  const [moves, setMoves] = useState(0); // remounts the rows, so that their state does not stay at the old index
  const item = resolve(schema.items ?? {}, definitions);
  const kinds = variantsOf(item, definitions)?.filter(tagOf) ?? [];
  const label = `Add to ${describePath(path)}`;

  function add(kind: Schema) {
    setAdded(value.length);
    onChange([...value, blankOf(kind, definitions)]);
  }
  function rearrange(items: unknown[]) {
    setMoves(moves + 1);
    setAdded(-1);
    onChange(items);
  }

  return (
    <Stack gap={6}>
      {value.map((entry, index) => {
        const place = `${path}.${index}`;
        const kind = kinds.find((each) => fits(entry, each));
        const field = (
          <Field schema={kind ?? item} path={place} value={entry} onChange={(it) => onChange(value.with(index, it))} />
        );
        const faulty = problems.some((problem) => problem.field?.startsWith(`${place}.`));
        return (
          <Group
            key={`${moves}:${index}`}
            className={kind || item.properties ? "inset" : undefined}
            gap={2}
            wrap="nowrap"
            align="start"
          >
            <div className="grow">
              {kind ? (
                <Collapsible
                  label={<Summary entry={entry} kind={kind} faulty={faulty} />}
                  open={faulty || index === added || value.length === 1}
                >
                  {field}
                </Collapsible>
              ) : (
                field
              )}
            </div>
            <div className="row-tools">
              <RemoveButton
                path={place}
                disabled={value.length <= (schema.minItems ?? 0)}
                onClick={() => rearrange(value.toSpliced(index, 1))}
              />
              {index > 0 && (kind || item.properties) && (
                <ActionIcon
                  size="sm"
                  variant="subtle"
                  color="gray"
                  aria-label={`Move ${describePath(place)} up`}
                  onClick={() => rearrange(value.toSpliced(index - 1, 2, entry, value[index - 1]))}
                >
                  <ArrowUp size={13} />
                </ActionIcon>
              )}
            </div>
          </Group>
        );
      })}
      <Group gap={4}>
        {kinds.length === 0 ? (
          <AddButton label={label} onClick={() => add(item)} />
        ) : (
          <Menu position="bottom-start" shadow="md" width={320}>
            <Menu.Target>
              <AddButton label={label} />
            </Menu.Target>
            <Menu.Dropdown onKeyDown={stopEscape}>
              {kinds.map((kind) => (
                <Menu.Item key={kind.name} onClick={() => add(kind)}>
                  {humanise(tagOf(kind) ?? "")}
                  <Text size="xs" c="dimmed">
                    {kind.description?.replaceAll("`", "")}
                  </Text>
                </Menu.Item>
              ))}
            </Menu.Dropdown>
          </Menu>
        )}
        <Unwrap schema={schema} onChange={onChange} />
      </Group>
    </Stack>
  );
}

function Summary({ entry, kind, faulty }: { entry: unknown; kind: Schema; faulty: boolean }) {
  const words = describeOperation(entry as TableStep["operations"][number]);
  return (
    <Text span fz={12.5} py={4} c={faulty ? "var(--bad)" : "var(--mantine-color-text)"} className="prose">
      {(typeof words === "string" && words) || humanise(tagOf(kind) ?? "")}
    </Text>
  );
}

export function MapField({ schema, path, value, onChange }: FieldProps<JsonObject>) {
  const { definitions } = useForm();
  const [removals, setRemovals] = useState(0);
  const inner = resolve(entryOf(schema), definitions);
  const entries = Object.entries(value);
  const store = (changed: [string, unknown][]) => onChange(Object.fromEntries(changed));

  return (
    <Stack gap={6}>
      {entries.map(([name, entry], index) => {
        const isWide = typeof entry === "object" && entry !== null;
        return (
          <div key={`${removals}:${index}`} className={isWide ? "entry entry-wide inset" : "entry"}>
            <NameField
              label={`${describePath(path)}: name ${index + 1}`}
              name={name}
              taken={Object.keys(value)}
              onChange={(renamed) => store(entries.with(index, [renamed, entry]))}
            />
            <div className="entry-value">
              <Field
                schema={inner}
                path={`${path}.${name}`}
                value={entry}
                onChange={(changed) => store(entries.with(index, [name, changed]))}
              />
            </div>
            <RemoveButton
              path={`${path}.${name}`}
              disabled={entries.length <= (schema.minProperties ?? 0)}
              onClick={() => {
                setRemovals(removals + 1);
                store(entries.toSpliced(index, 1));
              }}
            />
          </div>
        );
      })}
      <Group gap={4}>
        <AddButton
          label={`Add to ${describePath(path)}`}
          onClick={() => store([...entries, [uniqueName("name", Object.keys(value)), blankOf(inner, definitions)]])}
        />
        <Unwrap schema={schema} onChange={onChange} />
      </Group>
    </Stack>
  );
}

/** Keeps a duplicate name in the input without applying it, because it would overwrite the other entry. */
function NameField({
  label,
  name,
  taken,
  onChange,
}: {
  label: string;
  name: string;
  taken: string[];
  onChange: (name: string) => void;
}) {
  const [held, hold] = useState<string>();
  // JavaScript moves integer keys to the front of an object, so apply them only on blur.
  const isNumber = (text: string) => /^\d+$/.test(text);
  const isTaken = (text: string) => text !== name && taken.includes(text);
  return (
    <TextInput
      size="xs"
      aria-label={label}
      placeholder="Name"
      spellCheck={false}
      styles={{ input: { fontWeight: 550 } }}
      value={held ?? name}
      error={held !== undefined && isTaken(held) && "Already used"}
      onChange={({ target: { value } }) => {
        const waits = isTaken(value) || isNumber(value);
        hold(waits ? value : undefined);
        if (!waits) onChange(value);
      }}
      onBlur={() => {
        if (held === undefined || isTaken(held)) return;
        hold(undefined);
        onChange(held);
      }}
    />
  );
}
