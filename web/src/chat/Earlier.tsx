import { Button } from "@mantine/core";
import { ChevronsUp } from "lucide-react";
import type { RefObject } from "react";
import { flushSync } from "react-dom";
import { useTask } from "../api/hooks";
import { get } from "../api/http";
import type { Moment } from "../contract";
import { withEarlier } from "../session/fold";
import { useSession } from "../session/store";
import { Problem } from "../ui/States";

/** Fetches the cards before those shown, and keeps what is being read where it is. */
export function Earlier({ scroller }: { scroller: RefObject<HTMLElement | null> }) {
  const task = useTask();

  async function load() {
    const { session, since } = useSession.getState();
    const earlier = await get<Moment>(`/sessions/${session?.id}/moment?before=${since}`);
    const [box, now] = [scroller.current, useSession.getState()];
    if (!box || now.session?.id !== session?.id || now.since !== since) return;
    const fromEnd = box.scrollHeight - box.scrollTop;
    flushSync(() => useSession.setState(withEarlier(now, earlier)));
    box.scrollTop = box.scrollHeight - fromEnd;
  }

  return (
    <>
      <Button
        size="xs"
        variant="subtle"
        flex="none"
        leftSection={<ChevronsUp size={14} />}
        onClick={() => task.start(load)}
      >
        {task.working ? "Loading…" : "Show earlier messages"}
      </Button>
      <Problem>{task.error}</Problem>
    </>
  );
}
