import { Button, Group } from "@mantine/core";
import { useState } from "react";
import { Link } from "wouter";
import type { Need } from "../../../contract";
import { useHasRole } from "../../../shared/auth/user";
import { refreshResources } from "../../../shared/resources/queries";
import { SetupDialog } from "./SetupDialog";

const SYSTEMS = { http: "web service", smtp: "mail server", sql: "database", mcp: "MCP server" };

/** A step can use only secrets that were moved out of a workflow. Any other secret needs a connection. */
const hasForm = ({ kind, name }: Need) =>
  kind === "secret" ? name.startsWith("workflow.") : !["skill", "extra"].includes(kind);

function labelOf(need: Need) {
  const { kind, name, connection_kind } = need;
  if (kind === "knowledge") return `Add documents to ${name}`;
  if (kind === "connection") return `Set up the ${connection_kind ? SYSTEMS[connection_kind] : "connection"} ${name}`;
  if (kind === "extra") return `How to install ${name}`;
  if (kind === "secret") return hasForm(need) ? `Save the secret ${name}` : "Add a connection";
  return kind === "skill" ? "See the saved skills" : "";
}

/** Shows a button for each need, except models and placeholders. An open dialog stays open when its need is met. */
export function SetupButtons({ needs }: { needs: Need[] }) {
  const [adding, setAdding] = useState<Need>();
  const [builds, administers] = [useHasRole("builder"), useHasRole("admin")];
  const mine = needs.filter(({ kind }) => kind === "skill" || (kind === "knowledge" ? builds : administers));
  const buttons = [...new Map(mine.map((need) => [labelOf(need), need]))].filter(([label]) => label);

  function close() {
    setAdding(undefined);
    refreshResources();
  }

  return (
    <>
      {buttons.length > 0 && (
        <Group gap={6}>
          {buttons.map(([label, need]) =>
            hasForm(need) ? (
              <Button key={label} size="xs" variant="light" onClick={() => setAdding(need)}>
                {label}
              </Button>
            ) : (
              <Button
                key={label}
                size="xs"
                variant="light"
                component={Link}
                href={need.kind === "skill" ? "/skills" : "/settings"}
              >
                {label}
              </Button>
            ),
          )}
        </Group>
      )}
      {adding && <SetupDialog wanted={adding} onClose={close} />}
    </>
  );
}
