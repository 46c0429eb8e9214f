// The public form of a workflow. Visitors have no account, so it calls only the form's own endpoint.

import { Button, Container, Stack, Title } from "@mantine/core";
import type { SyntheticEvent } from "react";
import { useLocation } from "wouter";
import { publicRequest } from "../../api/public";
import { useAction } from "../../api/query";
import type { FormInfo } from "../../contract";
import { InputFields, inputsToSend } from "../../shared/values/InputFields";
import type { JsonObject } from "../../types";
import { PublicPage } from "../../ui/PublicPage";
import { ErrorMessage } from "../../ui/States";
import { readStored, useStoredState } from "../../ui/storage";
import { FormResult } from "./FormResult";

export function FormScreen({ token, result }: { token: string; result?: string }) {
  const path = `forms/${encodeURIComponent(token)}`;
  return (
    <Container component="main" size={640} py={{ base: 24, sm: 48 }}>
      <Stack>
        <PublicPage<FormInfo> path={path}>{(form) => <Form path={path} form={form} />}</PublicPage>
        {result && <FormResult key={result} path={`${path}/${encodeURIComponent(result)}`} />}
      </Stack>
    </Container>
  );
}

function Form({ path, form }: { path: string; form: FormInfo }) {
  const [values, setValues] = useStoredState<JsonObject>(path, {});
  const [, navigate] = useLocation();
  const mutation = useAction();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    mutation.run(async () => {
      navigate(`/${path}`); // hide the last result, so that no error appears above it
      const response = await publicRequest(`${path}?whole=0`, { inputs: inputsToSend(form.inputs, values) });
      navigate(`/${path}/${response.headers.get("Location")?.split("/").at(-1)}`, { replace: true });
      await response.arrayBuffer().catch(() => undefined); // keep the button busy until the run ends or waits
    });
  }

  return (
    <>
      <Title size="h2">{form.title}</Title>
      <form onSubmit={submit}>
        <Stack className="surface" p="lg">
          <InputFields
            inputs={form.inputs}
            values={values}
            onChange={(name, value) => setValues({ ...readStored<JsonObject>(path), [name]: value })}
          />
          <ErrorMessage>{mutation.error}</ErrorMessage>
          <Button type="submit" loading={mutation.isPending}>
            Run
          </Button>
        </Stack>
      </form>
    </>
  );
}
