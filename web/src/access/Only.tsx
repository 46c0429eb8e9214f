import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { type Role, useRole } from "./store";

/** Shows its content from this role up. Others see nothing, or with `to`, which role it takes. */
export function Only({ from, to, children }: { from: Role; to?: string; children: ReactNode }) {
  if (useRole(from)) return children;
  if (!to) return null;
  return (
    <Text size="sm" c="dimmed">
      It takes the role {from} to {to}.
    </Text>
  );
}
