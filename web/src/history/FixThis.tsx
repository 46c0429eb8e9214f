import { Button } from "@mantine/core";
import { Wrench } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { useRole } from "../access/store";
import { useTask } from "../api/hooks";
import { get } from "../api/http";
import type { FrameList, Run } from "../contract";
import { enqueue } from "../session/outbox";
import { Problem } from "../ui/States";

/** Takes a failed run to its workflow's conversation, to be repaired there. */
export function FixThis({ run, sessionId }: { run: Run; sessionId: string }) {
  const task = useTask();
  if (!useRole("builder") || run.status !== "failed") return null;

  async function fix() {
    const { session } = await get<FrameList>(`/sessions/${sessionId}/frames`);
    if (!session.offers.some(({ action }) => action === "fix")) {
      throw new Error("First open the workflow, and answer what is waiting in its chat.");
    }
    enqueue(session, { kind: "fix", run_id: run.run_id });
    navigate(`/sessions/${sessionId}`);
  }

  return (
    <>
      <Button size="xs" loading={task.working} leftSection={<Wrench size={14} />} onClick={() => task.start(fix)}>
        Fix this
      </Button>
      <Problem>{task.error}</Problem>
    </>
  );
}
