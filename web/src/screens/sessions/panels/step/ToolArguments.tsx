import { Stack, Text } from "@mantine/core";
import type { JsonObject } from "../../../../types";
import type { Schema } from "../../editing/schema";
import { Field, Hint } from "./fields/Field";

interface Props {
  schema: Schema;
  given: JsonObject;
  onChange: (given: JsonObject) => void;
}

/** A box for each argument in a tool's own schema. Any of them may hold a template, whatever its type. */
export function ToolArguments({ schema, given, onChange }: Props) {
  const properties = schema.properties ?? {};
  function change(name: string, value: unknown) {
    const isLeftOut = (value === "" || value === null) && !schema.required?.includes(name);
    onChange(
      Object.fromEntries(Object.entries({ ...given, [name]: value }).filter(([key]) => key !== name || !isLeftOut)),
    );
  }
  return Object.keys({ ...properties, ...given }).map((name) => {
    const { type, description, enum: choices } = properties[name] ?? { description: "The tool does not list this." };
    const facts = [
      choices?.join(" / ") ?? type,
      schema.required?.includes(name) ? "required" : "optional",
      description,
    ];
    return (
      <Stack key={name} gap={3}>
        <Text size="xs" fw={600}>
          {name}
        </Text>
        <Field
          schema={{}}
          path={`arguments.${name}`}
          value={given[name] ?? ""}
          onChange={(value) => change(name, value)}
        />
        <Hint>{facts.filter(Boolean).join(" · ")}</Hint>
      </Stack>
    );
  });
}
