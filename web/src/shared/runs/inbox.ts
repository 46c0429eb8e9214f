import { useEffect } from "react";
import { usePolling } from "../../api/hooks";
import { shared } from "../../api/shared";
import type { Inbox } from "../../contract";

const POLL_MS = 3000;

export const inbox = shared<Inbox>("/inbox");

/** For the top bar, which is on every screen, and so keeps the inbox current for all. */
export function useWaitingCount() {
  useEffect(() => {
    inbox.reload();
  }, []);
  usePolling(inbox.reload, POLL_MS);
  return inbox.use((state) => state.data?.items.length ?? 0);
}
