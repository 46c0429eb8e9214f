import { useQuery } from "@tanstack/react-query";
import { apiQuery, refresh } from "../../api/query";
import type { Inbox } from "../../contract";

export const inboxQuery = { ...apiQuery<Inbox>("/inbox"), gcTime: Infinity };

export const refreshInbox = () => refresh(inboxQuery);

/** Polls the inbox. The top bar calls this on every screen, so other readers need not poll. */
export const useInboxCount = () =>
  useQuery({ ...inboxQuery, refetchInterval: 3000, select: ({ items }) => items.length }).data ?? 0;
