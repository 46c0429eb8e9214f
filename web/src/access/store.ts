import { shared } from "../api/shared";
import type { User, Visit } from "../contract";

export type Role = User["role"];

const ROLES: Role[] = ["viewer", "builder", "publisher", "admin"];

export const visit = shared<Visit>("/me");

/** Whether the user has this role or a higher one. It decides only what is shown; the server decides the rest. */
export const useRole = (least: Role) =>
  visit.use(({ data }) => (data?.user ? ROLES.indexOf(data.user.role) >= ROLES.indexOf(least) : false));

export const useMayTake = (action: string) => visit.use(({ data }) => data?.actions.includes(action) ?? false);

/** What is done with no account is stored as done by "local". That is the reader only while there are no accounts. */
export const who = (actor: string) => (actor === "local" && !visit.use.getState().data?.accounts ? "You" : actor);
