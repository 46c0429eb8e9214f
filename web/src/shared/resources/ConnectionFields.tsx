import { Checkbox, NativeSelect, NumberInput, TextInput } from "@mantine/core";
import type { ChangeEvent } from "react";
import type { ConnectionForm } from "../../contract";

export type ConnectionConfig = ConnectionForm["settings"];

export const BLANKS: Record<ConnectionConfig["kind"], ConnectionConfig> = {
  http: { kind: "http", base_url: "", auth: "bearer" },
  smtp: { kind: "smtp", host: "", port: 587, security: "starttls", sender: "" },
  sql: { kind: "sql", url: "" },
  mcp: { kind: "mcp", url: "" },
};

const AUTHS = [
  { value: "bearer", label: "As a bearer token" },
  { value: "basic", label: "With a user name" },
  { value: "header", label: "In a header" },
  { value: "query", label: "In the query" },
  { value: "path", label: "In place of {key} in the URL" },
  { value: "none", label: "There is no key" },
];
const SECURITIES = [
  { value: "starttls", label: "STARTTLS", port: 587 },
  { value: "tls", label: "TLS", port: 465 },
  { value: "none", label: "None", port: 25 },
];

/** Returns the label of the credential field, or null if the connection has no credential. */
export function secretLabel(settings: ConnectionConfig) {
  if (settings.kind === "http") return settings.auth === "none" ? null : settings.auth === "basic" ? "Password" : "Key";
  if (settings.kind === "smtp") return settings.user ? "Password" : null;
  if (settings.kind === "sql") return settings.url.startsWith("sqlite") ? null : "Password, if it has one";
  return "Key, if it needs one";
}

export function ConnectionFields({
  settings,
  change,
}: {
  settings: ConnectionConfig;
  change: (fields: object) => void;
}) {
  const bind = (name: string) => ({
    value: String((settings as unknown as Record<string, unknown>)[name] ?? ""),
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLSelectElement>) => change({ [name]: event.target.value }),
  });

  switch (settings.kind) {
    case "http":
      return (
        <>
          <TextInput label="Base URL" required placeholder="https://api.example.com/v1" {...bind("base_url")} />
          <div className="pair">
            <NativeSelect label="How the key is sent" data={AUTHS} {...bind("auth")} />
            {settings.auth === "basic" && <TextInput label="User name" {...bind("user")} />}
            {(settings.auth === "header" || settings.auth === "query") && (
              <TextInput label="Its name there" placeholder="X-API-Key" {...bind("key_name")} />
            )}
          </div>
          <TextInput
            label="Test path"
            description="What the test reads, in place of the base URL. If it needs the key, the test checks that too."
            placeholder="/me"
            {...bind("test_path")}
          />
        </>
      );
    case "smtp":
      return (
        <>
          <div className="pair">
            <TextInput label="Host" required placeholder="smtp.example.com" {...bind("host")} />
            <NativeSelect
              label="Encryption"
              data={SECURITIES}
              value={settings.security}
              onChange={({ target }) =>
                change({ security: target.value, port: SECURITIES[target.selectedIndex]?.port })
              }
            />
            <NumberInput label="Port" hideControls value={settings.port} onChange={(port) => change({ port })} />
          </div>
          <div className="pair">
            <TextInput label="From address" required placeholder="reports@example.com" {...bind("sender")} />
            <TextInput label="User name" {...bind("user")} />
          </div>
        </>
      );
    case "sql":
      return (
        <>
          <TextInput
            label="Database URL"
            description="Such as postgresql://user@host/shop, or sqlite:////data/shop.db."
            {...bind("url")}
          />
          <Checkbox
            label="Let workflows change this database"
            checked={settings.allow_changes ?? false}
            onChange={(event) => change({ allow_changes: event.target.checked })}
          />
        </>
      );
    case "mcp":
      return (
        <TextInput
          label="Server address"
          description="A server that is started as a program is added with: sayflow connections add mcp"
          placeholder="https://tools.example.com/mcp"
          {...bind("url")}
        />
      );
  }
}

/** Returns the address that the connection's key is sent to. */
export function addressOf(settings: ConnectionConfig) {
  if (settings.kind === "http") return settings.base_url;
  return settings.kind === "smtp" ? `${settings.host}:${settings.port}` : settings.url;
}
