// Writes src/contract.ts from the Python contract.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

const root = new URL("../..", import.meta.url);
const printed = execFileSync(".venv/bin/python", ["-m", "tools.schema"], { cwd: root, encoding: "utf8" });

// A reference with a description or default beside it would be copied under a new name.
const bareReferences = (_key, value) => (value?.$ref ? { $ref: value.$ref } : value);
const { schema, constants } = JSON.parse(printed, bareReferences);
schema.$defs.JsonValue = { title: "JsonValue", tsType: "unknown" };

const types = await compile(schema, "Contract", {
  bannerComment: "// Generated from contract/ by `make generate`. Do not edit.",
  additionalProperties: false,
  ignoreMinAndMaxItems: true,
  style: { printWidth: 120 },
});
const declarations = Object.entries(constants).map(([name, value]) => {
  const type = value.constructor === Object ? ": Record<string, string>" : "";
  return `export const ${name}${type} = ${JSON.stringify(value, null, 2)};\n`;
});
writeFileSync(new URL("web/src/contract.ts", root), [types, ...declarations].join("\n"));
