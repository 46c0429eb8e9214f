import { Button, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { Play, StepForward } from "lucide-react";
import { type SyntheticEvent, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { post } from "../../../../api/http";
import { useAction } from "../../../../api/query";
import type { Input, Run, RunRequest } from "../../../../contract";
import { useSession } from "../../../../shared/session/store";
import type { JsonObject } from "../../../../types";
import { formatTime } from "../../../../ui/format";
import { ErrorMessage } from "../../../../ui/States";
import { useStoredState } from "../../../../ui/storage";
import { isFilled, type Pasted, parseContent, wantsOf } from "../examples/fields";
import { PasteBox } from "../examples/PasteBox";
import type { VersionsProps } from "../publish/publication";

async function valueFor({ type }: Input, { text, exact }: Pasted): Promise<unknown> {
  if (exact) return exact.value; // a file; the server converts it if needed
  if (type === "text" || wantsOf(type)) return text;
  const { value, rows } = await parseContent("input", text);
  return type === "list" && typeof value === "string" ? (rows ?? value) : value;
}

const DRAFT = "draft";

export function RunForm({ workflowId, versions, onStarted }: VersionsProps & { onStarted: (runId: string) => void }) {
  const [chosen, choose] = useState<string>();
  const draft = useSession((state) => state.canvas?.draft);
  const [boxes, setBoxes] = useStoredState<Record<string, Pasted>>(`${workflowId}:run`, {});
  const mutation = useAction();
  const version = chosen
    ? versions.find(({ number }) => String(number) === chosen)
    : (versions.find(({ live }) => live) ?? versions[0]);
  const declared = Object.entries((version ?? draft)?.inputs ?? {});

  function submit(event: SyntheticEvent, steps?: number) {
    event.preventDefault();
    mutation.run(async () => {
      const inputs: JsonObject = {};
      for (const [name, input] of declared) {
        const box = boxes[name];
        if (box && isFilled(box)) inputs[name] = await valueFor(input, box);
      }
      const request: RunRequest = { inputs, version: version?.number, draft: !version, steps };
      const { run_id } = await post<Run>(`/workflows/${workflowId}/runs?whole=0`, request);
      if (steps) navigate(`/runs/${run_id}`);
      else onStarted(run_id);
    });
  }

  return (
    <form onSubmit={submit}>
      <Stack gap="sm">
        <NativeSelect
          label="Version"
          value={version?.number ?? DRAFT}
          data={[
            ...versions.map(({ number, published_at }) => ({
              value: String(number),
              label: `Version ${number} · ${formatTime(published_at)}`,
            })),
            { value: DRAFT, label: "The draft" },
          ]}
          onChange={(event) => choose(event.target.value)}
        />
        {declared.map(([name, input]) => (
          <PasteBox
            key={name}
            as="input"
            typed
            wants={wantsOf(input.type)}
            label={`input ${name}`}
            placeholder={input.description || undefined}
            heading={
              <Text size="sm" fw={500}>
                {name}
                {!input.required && " (optional)"}
              </Text>
            }
            pasted={boxes[name] ?? { text: "" }}
            onChange={(box) => setBoxes({ ...boxes, [name]: box })}
          />
        ))}
        <ErrorMessage>{mutation.error}</ErrorMessage>
        <Group gap="xs" grow>
          <Button type="submit" loading={mutation.isPending} leftSection={<Play size={15} />}>
            {version ? `Run version ${version.number}` : "Run the draft"}
          </Button>
          <Button variant="default" leftSection={<StepForward size={15} />} onClick={(event) => submit(event, 1)}>
            Step through
          </Button>
        </Group>
        <Text size="xs" c="dimmed">
          {version
            ? "This is a real run: unlike in a test, nothing is simulated."
            : "The draft's writes are simulated. Its reads are really made."}
        </Text>
      </Stack>
    </form>
  );
}
