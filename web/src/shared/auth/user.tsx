import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { shared } from "../../api/shared";
import type { Identity, User } from "../../contract";

export type Role = User["role"];

const ROLES: Role[] = ["viewer", "builder", "publisher", "admin"];

export const me = shared<Identity>("/me");

/** Whether the user has this role or a higher one. It decides only what is shown; the server decides the rest. */
export const useHasRole = (least: Role) =>
  me.use(({ data }) => (data?.user ? ROLES.indexOf(data.user.role) >= ROLES.indexOf(least) : false));

export const useIsAllowed = (action: string) => me.use(({ data }) => data?.actions.includes(action) ?? false);

/** What is done with no account is stored as done by "local". That is the reader only while there are no accounts. */
export const actorName = (actor: string) => (actor === "local" && !me.use.getState().data?.accounts ? "You" : actor);

/** Shows its content from this role up. Others see nothing, or with `to`, which role it takes. */
export function RequireRole({ from, to, children }: { from: Role; to?: string; children: ReactNode }) {
  if (useHasRole(from)) return children;
  if (!to) return null;
  return (
    <Text size="sm" c="dimmed">
      It takes the role {from} to {to}.
    </Text>
  );
}
