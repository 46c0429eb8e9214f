import { Stack, Text } from "@mantine/core";
import type { JsonObject } from "../types";
import { ValueView } from "./ValueView";

/** Inputs or outputs, each under its name. */
export function NamedValues({ values }: { values: JsonObject }) {
  const entries = Object.entries(values);
  return (
    <Stack gap="xs">
      {entries.length === 0 && (
        <Text size="sm" c="dimmed">
          None
        </Text>
      )}
      {entries.map(([name, value]) => (
        <div key={name}>
          <div className="value-name">{name}</div>
          <ValueView value={value} path={name} />
        </div>
      ))}
    </Stack>
  );
}
