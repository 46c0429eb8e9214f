import { Button, Text } from "@mantine/core";
import { Check, FlaskConical } from "lucide-react";
import { useState } from "react";
import { get } from "../../api/http";
import { useAction } from "../../api/query";
import type { Example, FrameList, Run, WorkflowList } from "../../contract";
import { useHasRole } from "../auth/user";
import { submitEdit } from "../session/edits";
import { useSession } from "../session/store";
import { isEqual } from "../values/json";
import { expandSummaries } from "../values/summaries";

/** Returns the workflow's session: the open one, or else its latest. */
async function sessionOf(workflowId: string) {
  const open = useSession.getState();
  if (open.session?.workflow_id === workflowId && !open.past) return open;
  const { workflows } = await get<WorkflowList>("/workflows");
  const id = workflows.find((workflow) => workflow.id === workflowId)?.session_id;
  if (!id) return {};
  const { session, frames } = await get<FrameList>(`/sessions/${id}/frames`);
  return { session, canvas: frames.findLast((frame) => frame.kind === "canvas") };
}

const givenIn = ({ earlier, inputs, replies }: Example) => [earlier.map((turn) => turn.inputs), inputs, replies];

/** Saves a run as an example. If an example has the same inputs and replies, it is updated instead. */
async function saveExample(runId: string, workflowId: string): Promise<string> {
  const made = await get<Example>(`/runs/${runId}/example`);
  const { session, canvas } = await sessionOf(workflowId);
  if (!session || !canvas) throw new Error("Its workflow is no longer here.");
  const known = canvas.draft.examples;
  const given = await Promise.all(known.map((example) => expandSummaries(givenIn(example))));
  const place = given.findIndex((its) => isEqual(its, givenIn(made)));
  const old = known[place];
  const examples = old
    ? known.with(place, { ...made, name: old.name, calls: old.calls, expect: made.expect ?? old.expect })
    : [...known, made];
  await submitEdit(
    { kind: "edit_draft", revision: canvas.revision, ops: [{ op: "update", fields: { examples } }] },
    session,
  );
  return old ? "Updated the example with this input" : "Kept as an example";
}

export function SaveAsExample({
  run: { run_id, workflow_id, finished_at },
}: {
  run: Pick<Run, "run_id" | "workflow_id" | "finished_at">;
}) {
  const [done, setDone] = useState<string>();
  const mutation = useAction();
  if (!useHasRole("builder") || !workflow_id || !finished_at) return null;
  return (
    <>
      <Button
        size="xs"
        variant="default"
        loading={mutation.isPending}
        disabled={done !== undefined}
        leftSection={done ? <Check size={14} /> : <FlaskConical size={14} />}
        onClick={() => mutation.run(async () => setDone(await saveExample(run_id, workflow_id)))}
      >
        {done ?? "Keep as an example"}
      </Button>
      {mutation.error && (
        <Text size="xs" c="var(--bad)" role="alert">
          {mutation.error}
        </Text>
      )}
    </>
  );
}
