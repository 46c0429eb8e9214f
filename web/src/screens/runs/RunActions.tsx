import { Button, Text } from "@mantine/core";
import { Trash2, Wrench } from "lucide-react";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { get, remove } from "../../api/http";
import { useAction } from "../../api/query";
import type { FrameList, Run } from "../../contract";
import { useHasRole } from "../../shared/auth/user";
import { isActive } from "../../shared/runs/describe";
import { enqueue } from "../../shared/session/outbox";
import { Confirm } from "../../ui/Dialog";
import { ErrorMessage } from "../../ui/States";

/** Opens the workflow's session and asks it to repair a failed run. */
export function FixRunButton({ run, sessionId }: { run: Run; sessionId: string }) {
  const mutation = useAction();
  if (!useHasRole("builder") || run.status !== "failed") return null;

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
      <Button
        size="xs"
        loading={mutation.isPending}
        leftSection={<Wrench size={14} />}
        onClick={() => mutation.run(fix)}
      >
        Fix this
      </Button>
      <ErrorMessage>{mutation.error}</ErrorMessage>
    </>
  );
}

export function DeleteRun({ run }: { run: Run }) {
  const [asking, setAsking] = useState(false);
  if (!useHasRole("publisher") || run.is_test || isActive(run)) return null;
  const work = () => remove(`/runs/${run.run_id}`).then(() => navigate("/runs", { replace: true }));
  return (
    <>
      <Button size="xs" variant="subtle" leftSection={<Trash2 size={14} />} onClick={() => setAsking(true)}>
        Delete the run
      </Button>
      {asking && (
        <Confirm title="Delete this run?" label="Delete" danger work={work} onClose={() => setAsking(false)}>
          <Text size="sm">Its inputs, results and files are deleted. This cannot be undone.</Text>
        </Confirm>
      )}
    </>
  );
}
