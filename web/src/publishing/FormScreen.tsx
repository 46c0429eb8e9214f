// A published workflow's form. Its visitor has no account, so it asks only its own address.

import { Button, Container, Group, Stack, Text, Title } from "@mantine/core";
import { type SyntheticEvent, useState } from "react";
import { useTask } from "../api/hooks";
import { parseJson } from "../api/json";
import type { FormInfo, Run, StepEvent } from "../contract";
import { Notes } from "../runs/Notes";
import { StatusBadge } from "../runs/StatusBadge";
import { useKept } from "../session/kept";
import type { JsonObject } from "../types";
import { Problem } from "../ui/States";
import { NamedValues } from "../values/NamedValues";
import { entered, InputBoxes } from "./InputBoxes";
import { askDoor, Visited } from "./visiting";

type StepNews = Pick<StepEvent, "step" | "status"> & { title: string };
type Ending = Pick<Run, "run_id" | "status" | "outputs"> & { message?: string; notes?: string[] };

const GOES_ON = "It waits for a time or a person, and will go on without this page.";
const ENDINGS: Partial<Record<Run["status"], string>> = {
  failed: "It failed. Whoever looks after this workflow can see why.",
  waiting: GOES_ON,
  needs_reconciliation: GOES_ON,
};

const pathOf = (token: string) => `forms/${encodeURIComponent(token)}`;

/** On a phone the result begins below the fold, and a screen reader would not know of it. */
const arrive = (result: HTMLElement | null) => result?.focus();

async function* eventsOf(response: Response): AsyncGenerator<StepNews | Ending> {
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

export function FormScreen({ token }: { token: string }) {
  return (
    <Container component="main" size={640} py={{ base: 24, sm: 48 }}>
      <Visited<FormInfo> path={pathOf(token)}>{(form) => <Form token={token} form={form} />}</Visited>
    </Container>
  );
}

function Form({ token, form }: { token: string; form: FormInfo }) {
  const [values, setValues] = useKept<JsonObject>(`${token}:form`, {});
  const [steps, setSteps] = useState<Record<string, StepNews>>({});
  const [ending, setEnding] = useState<Ending>();
  const task = useTask();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    task.start(async () => {
      setSteps({});
      setEnding(undefined);
      for await (const news of eventsOf(await askDoor(pathOf(token), { inputs: entered(form.inputs, values) }))) {
        if ("run_id" in news) return setEnding(news);
        setSteps((before) => ({ ...before, [news.step]: news }));
      }
      throw new Error("The connection was lost. The run goes on, but its result cannot be shown here.");
    });
  }

  return (
    <Stack>
      <Title size="h2">{form.title}</Title>
      <form onSubmit={submit}>
        <Stack className="surface" p="lg">
          <InputBoxes inputs={form.inputs} values={values} onChange={setValues} />
          <Problem>{task.error}</Problem>
          <Button type="submit" loading={task.working}>
            Run
          </Button>
        </Stack>
      </form>
      <Stack gap={6} role="status">
        {Object.values(ending?.status === "succeeded" ? {} : steps).map(({ step, title, status }) => (
          <Group key={step} justify="space-between" wrap="nowrap">
            <Text size="sm">{title}</Text>
            <StatusBadge status={status} />
          </Group>
        ))}
      </Stack>
      {ending && (
        <Stack component="section" aria-label="Result" className="surface" p="lg" tabIndex={-1} ref={arrive}>
          <StatusBadge status={ending.status} />
          {ending.message && <Text style={{ whiteSpace: "pre-wrap" }}>{ending.message}</Text>}
          {!ending.message && ENDINGS[ending.status] && (
            <Text size="sm">
              {ENDINGS[ending.status]} If you ask about it, quote {ending.run_id}.
            </Text>
          )}
          {Object.keys(ending.outputs).length > 0 && <NamedValues values={ending.outputs} />}
          <Notes notes={ending.notes} />
        </Stack>
      )}
    </Stack>
  );
}
