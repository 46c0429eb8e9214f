// Shows the progress and result of one run of a public form.
import { Badge, Group, Stack, Text } from "@mantine/core";
import { useEffect, useMemo, useState } from "react";
import { messageOf, parseJson, RequestError } from "../../api/http";
import { publicRequest } from "../../api/public";
import type { Run, StepEvent } from "../../contract";
import { isActive } from "../../shared/runs/describe";
import { ReadNotes, StatusBadge } from "../../shared/runs/status";
import { Outputs } from "../../shared/values/Outputs";
import { publicSource, ValueSourceContext } from "../../shared/values/summaries";
import { Copyable } from "../../ui/Section";
import { ErrorMessage } from "../../ui/States";

type StepUpdate = Pick<StepEvent, "step" | "status"> & { title: string };
type RunUpdate = Pick<Run, "run_id" | "status" | "outputs"> & { message?: string; notes?: string[] };

const POLL_MS = 2000;
const WAITS = "It waits for a time or a person. The result will appear here, and you may close this page.";
const REMARKS: Partial<Record<Run["status"], string>> = {
  failed: "It failed. Whoever looks after this workflow can see why.",
  cancelled: "Whoever looks after this workflow stopped it.",
};

/** Focuses the result, because a phone shows it below the fold and a screen reader would not announce it. */
const focusResult = (result: HTMLElement | null) => result?.focus();

export function FormResult({ path }: { path: string }) {
  const { steps, ending, error } = useProgress(path);
  const source = useMemo(() => publicSource(path), [path]);
  const waits = ending && isActive(ending);
  const remark = ending && (waits ? WAITS : REMARKS[ending.status]);
  const shown = steps.filter(({ status }) => !ending || (ending.status !== "succeeded" && status !== "running"));
  return (
    <>
      <ErrorMessage>{error}</ErrorMessage>
      <Stack gap={6} role="status">
        {shown.map(({ step, title, status }) => (
          <Group key={step} justify="space-between" wrap="nowrap">
            <Text size="sm">{title}</Text>
            <StatusBadge status={status} />
          </Group>
        ))}
      </Stack>
      {ending && (
        <Stack component="section" aria-label="Result" className="surface" p="lg" tabIndex={-1} ref={focusResult}>
          {waits ? <Badge color="blue">Waiting</Badge> : <StatusBadge status={ending.status} />}
          {ending.message && <Text className="prose">{ending.message}</Text>}
          {!ending.message && remark && (
            <Text size="sm">
              {remark} If you ask about it, quote {ending.run_id}.
            </Text>
          )}
          <ValueSourceContext value={source}>
            <Outputs outputs={ending.outputs} />
          </ValueSourceContext>
          <ReadNotes notes={ending.notes} />
        </Stack>
      )}
      {(ending || steps.length > 0) && (
        <Copyable
          title="The link back to this result. Whoever has it can see it."
          text={`${location.origin}/${path}`}
        />
      )}
    </>
  );
}

/** Streams the run's events until it ends, and reconnects after a wait or a lost connection. */
function useProgress(path: string) {
  const [steps, setSteps] = useState<Record<string, StepUpdate>>({});
  const [ending, setEnding] = useState<RunUpdate>();
  const [error, setError] = useState<string>();

  useEffect(() => {
    let wanted = true;
    async function follow() {
      try {
        for await (const update of eventsOf(await publicRequest(`${path}?whole=0`))) {
          if (!wanted) return;
          setError(undefined);
          if ("run_id" in update) {
            setEnding(update);
            if (!isActive(update)) return;
          } else setSteps((before) => ({ ...before, [update.step]: update }));
        }
      } catch (failure) {
        setError(messageOf(failure));
        if (failure instanceof RequestError && failure.status === 404) return;
      }
      setTimeout(() => wanted && follow(), POLL_MS);
    }
    follow();
    return () => {
      wanted = false;
    };
  }, [path]);

  return { steps: Object.values(steps), ending, error };
}

async function* eventsOf(response: Response): AsyncGenerator<StepUpdate | RunUpdate> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (true) {
    const piece = await reader?.read().catch(() => undefined);
    if (piece?.value === undefined) return;
    const blocks = (rest + piece.value).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const block of blocks) if (block.startsWith("data: ")) yield parseJson(block.slice("data: ".length));
  }
}
