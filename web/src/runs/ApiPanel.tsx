import { Button, Code, CopyButton, Stack, Text } from "@mantine/core";
import { Copy, KeyRound } from "lucide-react";
import { useState } from "react";
import { useTask } from "../api/hooks";
import { post } from "../api/http";
import type { ApiKey } from "../contract";
import { useSession } from "../session/store";
import { Section } from "../ui/Section";
import { Problem } from "../ui/States";
import { isFile } from "../values/files";
import { curlLine } from "./curl";
import { Published, type PublishedProps } from "./Published";

const PLACEHOLDERS = {
  text: "",
  number: 0,
  boolean: false,
  list: [],
  object: {},
  file: { name: "data.csv", $text: "" },
  any: "",
};

export function ApiPanel() {
  return <Published>{(published) => <Keys {...published} />}</Published>;
}

function Keys({ workflowId, latest }: PublishedProps) {
  const [key, setKey] = useState<string>();
  const task = useTask();
  const example = useSession((state) => state.canvas?.draft.examples[0]?.inputs);
  const inputs = Object.entries(latest.inputs).map(([name, input]) => {
    const value = example?.[name] ?? input.default ?? PLACEHOLDERS[input.type];
    return [name, isFile(value) && "$base64" in value ? { ...value, $base64: "THE FILE IN BASE64" } : value];
  });
  const create = () => task.start(async () => setKey((await post<ApiKey>(`/workflows/${workflowId}/keys`)).api_key));

  return (
    <Stack>
      <Text size="sm">Call the live version from your own code. A key runs this workflow and no other.</Text>
      {key ? (
        <>
          <Copyable title="Your key; it is shown only this once" text={key} />
          <Copyable title="Try it in a terminal" text={curlLine(location.origin, key, Object.fromEntries(inputs))} />
        </>
      ) : (
        <Button loading={task.working} leftSection={<KeyRound size={15} />} onClick={create}>
          Create an API key
        </Button>
      )}
      <Problem>{task.error}</Problem>
    </Stack>
  );
}

function Copyable({ title, text }: { title: string; text: string }) {
  return (
    <Section title={title}>
      <Code block className="prose" mah={280}>
        {text}
      </Code>
      <CopyButton value={text}>
        {({ copied, copy }) => (
          <Button size="compact-sm" variant="default" w="fit-content" leftSection={<Copy size={13} />} onClick={copy}>
            {copied ? "Copied" : "Copy"}
          </Button>
        )}
      </CopyButton>
    </Section>
  );
}
