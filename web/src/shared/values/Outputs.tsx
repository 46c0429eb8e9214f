import { Button, Group, Stack, Text } from "@mantine/core";
import { Download } from "lucide-react";
import { useContext } from "react";
import { useAction } from "../../api/query";
import type { JsonObject } from "../../types";
import { Section } from "../../ui/Section";
import { ErrorMessage } from "../../ui/States";
import { isFile } from "./files";
import { isObject, isRows, memberPath } from "./json";
import { isSummary, useFullValue, ValueSourceContext } from "./summaries";
import { ValueView } from "./ValueView";

/** A run's outputs, each under its name, with downloads for each table. */
export function Outputs({ outputs }: { outputs: JsonObject }) {
  return Object.entries(outputs).map(([name, value]) => (
    <Output key={isSummary(value) ? name + value.$summary.id : name} name={name} value={value} />
  ));
}

function Output({ name, value }: { name: string; value: unknown }) {
  const summary = isSummary(value) && value.$summary.type === "object" ? value.$summary : undefined;
  const whole = useFullValue(summary, name).data ?? value;
  return (
    <div>
      <div className="value-name">{name}</div>
      <ValueView value={value} path={name} />
      {tablesIn(whole, name).map(([path, rows]) => (
        <Downloads key={path} path={path} rows={rows} named={path !== name} />
      ))}
    </div>
  );
}

/** A large table comes as a summary, which has downloads of its own. */
function tablesIn(value: unknown, path: string): [string, JsonObject[]][] {
  if (isRows(value)) return value.some((row) => isFile(row) || Object.values(row).some(isFile)) ? [] : [[path, value]];
  if (!isObject(value) || isSummary(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) => tablesIn(inner, memberPath(path, key)));
}

function Downloads({ path, rows, named }: { path: string; rows: JsonObject[]; named: boolean }) {
  const source = useContext(ValueSourceContext);
  const mutation = useAction();
  return (
    <>
      <Group gap={0} justify="flex-end" mt={4}>
        {(["csv", "xlsx"] as const).map((format) => (
          <Button
            key={format}
            size="compact-xs"
            variant="subtle"
            leftSection={<Download size={13} />}
            onClick={() => mutation.run(() => source.saveRows(rows, path, format))}
          >
            Download {named && `${path} as `}
            {format.toUpperCase()}
          </Button>
        ))}
      </Group>
      <ErrorMessage>{mutation.error}</ErrorMessage>
    </>
  );
}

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

/** A mail that was simulated, or whose outcome is unknown. */
export const MailPreview = ({ preview }: { preview: unknown }) =>
  Boolean(preview) && (
    <Section title="The mail">
      <ValueView value={preview} />
    </Section>
  );
