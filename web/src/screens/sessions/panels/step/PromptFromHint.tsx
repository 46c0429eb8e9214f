import { Button, Group, Stack, Textarea } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Sparkles } from "lucide-react";
import { useState } from "react";
import { post } from "../../../../api/http";
import { useAction } from "../../../../api/query";
import type { WrittenPrompt } from "../../../../contract";
import { ConnectModel } from "../../../../shared/resources/ConnectModel";
import { modelsQuery } from "../../../../shared/resources/queries";
import { useSession } from "../../../../shared/session/store";
import { Collapsible } from "../../../../ui/Collapsible";
import { Section } from "../../../../ui/Section";
import { ErrorMessage } from "../../../../ui/States";
import type { Editing } from "./Inspector";

/** For a step that has a `hint`. The model only suggests: the prompt is replaced when the user takes the suggestion. */
export function PromptFromHint({ step, value, onChange }: { step: string } & Pick<Editing, "value" | "onChange">) {
  const workflow = useSession((state) => state.canvas?.draft);
  const settings = useQuery(modelsQuery).data;
  const [suggested, setSuggested] = useState<string>();
  const mutation = useAction();
  const { hint } = value;
  if (typeof hint !== "string") return null;

  const write = () =>
    mutation.run(async () => setSuggested((await post<WrittenPrompt>("/prompts", { workflow, step, hint })).prompt));
  function take() {
    onChange({ prompt: suggested });
    setSuggested(undefined);
  }

  return (
    <Collapsible label="Write the prompt from my hint" open={!value.prompt}>
      <Textarea
        aria-label="Your hint"
        placeholder="A few words on what the step should do"
        size="xs"
        autosize
        maxRows={6}
        value={hint}
        onChange={(event) => onChange({ hint: event.target.value })}
      />
      {settings && !settings.in_use && !value.model ? (
        <ConnectModel size="xs" variant="light" />
      ) : (
        <Button
          size="xs"
          variant="light"
          w="fit-content"
          disabled={!hint.trim()}
          loading={mutation.isPending}
          leftSection={<Sparkles size={13} />}
          onClick={write}
        >
          Suggest a prompt
        </Button>
      )}
      <ErrorMessage>{mutation.error}</ErrorMessage>
      {suggested && (
        <Stack className="guess" gap="xs">
          <Section title="The model suggests">
            <div className="prose">{suggested}</div>
          </Section>
          <Group gap={6}>
            <Button size="xs" onClick={take}>
              Use this prompt
            </Button>
            <Button size="xs" variant="subtle" color="gray" onClick={() => setSuggested(undefined)}>
              Dismiss
            </Button>
          </Group>
        </Stack>
      )}
    </Collapsible>
  );
}
