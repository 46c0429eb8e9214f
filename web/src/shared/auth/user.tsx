import { Text } from "@mantine/core";
import { createContext, type ReactNode, useContext } from "react";
import { apiQuery, queryClient } from "../../api/query";
import { type Identity, LOCAL_ACTOR, ROLES, type User } from "../../contract";

type Role = User["role"];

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

/**
 * Actions without an account are stored under `LOCAL_ACTOR`, which means the current user only if there are no
 * accounts.
 */
export const actorName = (actor: string) =>
  actor === LOCAL_ACTOR && !queryClient.getQueryData(meQuery.queryKey)?.accounts ? "You" : actor;

/** Shows its children to users with this role or a higher one. If `to` is given, others see which role they need. */
export function RequireRole({ from, to, children }: { from: Role; to?: string; children: ReactNode }) {
  if (useHasRole(from)) return children;
  if (!to) return null;
  return (
    <Text size="sm" c="dimmed">
      It takes the role {from} to {to}.
    </Text>
  );
}
