import { Text } from "@mantine/core";
import { createContext, type ReactNode, useContext } from "react";
import { apiQuery, queryClient } from "../../api/query";
import type { Identity, User } from "../../contract";

export type Role = User["role"];

const ROLES: Role[] = ["viewer", "builder", "publisher", "admin"];

export const meQuery = { ...apiQuery<Identity>("/me"), structuralSharing: true };

/** Who is signed in, and what they may do. `RequireSignIn` provides it. */
export const MeContext = createContext<Identity | undefined>(undefined);
export const useMe = () => useContext(MeContext);

/** Whether the user has this role or a higher one. This only decides what is shown; the server checks each request. */
export function useHasRole(least: Role) {
  const user = useMe()?.user;
  return user ? ROLES.indexOf(user.role) >= ROLES.indexOf(least) : false;
}

export const useIsAllowed = (action: string) => useMe()?.actions.includes(action) ?? false;

/** What is done with no account is stored as done by "local". That is the reader only while there are no accounts. */
export const actorName = (actor: string) =>
  actor === "local" && !queryClient.getQueryData(meQuery.queryKey)?.accounts ? "You" : actor;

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
