// A published workflow's form. Its visitor has no account, so it asks only its own address.
import { Button, Container, Group, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { type SyntheticEvent, useEffect, useState } from "react";
import { useTask } from "../api/hooks";
import { messageOf } from "../api/http";
import type { FormInfo, Run, StepEvent } from "../contract";
import { StatusBadge } from "../runs/StatusBadge";
import { useKept } from "../session/kept";
import type { JsonObject } from "../types";
import { Loading, Problem } from "../ui/States";
import { NamedValues } from "../values/NamedValues";
import { entered, InputBoxes } from "./InputBoxes";
import { askDoor } from "./visiting";

type StepNews = Pick<StepEvent, "step" | "status"> & { title: string };
type Ending = Pick<Run, "run_id" | "status" | "outputs">;

const GOES_ON = "It waits for a time or a person, and will go on without this page.";
const ENDINGS: Partial<Record<Run["status"], string>> = {
  failed: "It failed. Whoever looks after this workflow can see why.",
  waiting: GOES_ON,
  needs_reconciliation: GOES_ON,
};

const ask = (token: string, body?: unknown) => askDoor(`forms/${encodeURIComponent(token)}`, body);

async function* eventsOf(response: Response): AsyncGenerator<StepNews | Ending> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (true) {
    const piece = await reader?.read().catch(() => undefined);
    if (piece?.value === undefined) return;
    const blocks = (rest + piece.value).split("\n\n");
    rest = blocks.pop() ?? "";
    for (const block of blocks) if (block.startsWith("data: ")) yield JSON.parse(block.slice("data: ".length));
  }
}

export function FormScreen({ token }: { token: string }) {
  const [form, setForm] = useState<FormInfo>();
  const [error, setError] = useState<string>();
  useDocumentTitle(form?.title ?? "Sayflow");
  useEffect(() => {
    ask(token)
      .then((response) => response.json())
      .then(setForm, (why) => setError(messageOf(why)));
  }, [token]);

  return (
    <Container component="main" size={640} py={48}>
      {form ? <Form token={token} form={form} /> : error ? <Problem>{error}</Problem> : <Loading />}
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
      for await (const news of eventsOf(await ask(token, { inputs: entered(form.inputs, values) }))) {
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
        {Object.values(steps).map(({ step, title, status }) => (
          <Group key={step} justify="space-between" wrap="nowrap">
            <Text size="sm">{title}</Text>
            <StatusBadge status={status} />
          </Group>
        ))}
      </Stack>
      {ending && (
        <Stack component="section" aria-label="Result" className="surface" p="lg">
          <StatusBadge status={ending.status} />
          {ENDINGS[ending.status] && (
            <Text size="sm">
              {ENDINGS[ending.status]} Its name is {ending.run_id}.
            </Text>
          )}
          {Object.keys(ending.outputs).length > 0 && <NamedValues values={ending.outputs} />}
        </Stack>
      )}
    </Stack>
  );
}
