// A published workflow's form. Its visitor has no account, so it asks only its own address.

import { Button, Container, Stack, Title } from "@mantine/core";
import type { SyntheticEvent } from "react";
import { useLocation } from "wouter";
import { useTask } from "../api/hooks";
import type { FormInfo } from "../contract";
import { kept, useKept } from "../session/kept";
import type { JsonObject } from "../types";
import { Problem } from "../ui/States";
import { FormResult } from "./FormResult";
import { entered, InputBoxes } from "./InputBoxes";
import { askDoor, Visited } from "./visiting";

export function FormScreen({ token, result }: { token: string; result?: string }) {
  const path = `forms/${encodeURIComponent(token)}`;
  return (
    <Container component="main" size={640} py={{ base: 24, sm: 48 }}>
      <Stack>
        <Visited<FormInfo> path={path}>{(form) => <Form path={path} form={form} />}</Visited>
        {result && <FormResult key={result} path={`${path}/${encodeURIComponent(result)}`} />}
      </Stack>
    </Container>
  );
}

function Form({ path, form }: { path: string; form: FormInfo }) {
  const [values, setValues] = useKept<JsonObject>(path, {});
  const [, navigate] = useLocation();
  const task = useTask();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    task.start(async () => {
      navigate(`/${path}`); // a refusal must not stand above the last result
      const response = await askDoor(`${path}?whole=0`, { inputs: entered(form.inputs, values) });
      navigate(`/${path}/${response.headers.get("Location")?.split("/").at(-1)}`, { replace: true });
      await response.arrayBuffer().catch(() => undefined); // the button is busy until the run rests
    });
  }

  return (
    <>
      <Title size="h2">{form.title}</Title>
      <form onSubmit={submit}>
        <Stack className="surface" p="lg">
          <InputBoxes
            inputs={form.inputs}
            values={values}
            onChange={(name, value) => setValues({ ...kept<JsonObject>(path), [name]: value })}
          />
          <Problem>{task.error}</Problem>
          <Button type="submit" loading={task.working}>
            Run
          </Button>
        </Stack>
      </form>
    </>
  );
}
