import { Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { ArrowRight, PencilRuler } from "lucide-react";
import type { SyntheticEvent } from "react";
import { navigate } from "wouter/use-browser-location";
import { post } from "../../api/http";
import { useAction } from "../../api/query";
import type { SessionView } from "../../contract";
import { RequireRole } from "../../shared/auth/user";
import { modelsQuery, plannerOf } from "../../shared/resources/queries";
import { startSession } from "../../shared/session/start";
import { submitOnEnter } from "../../ui/keyboard";
import { ErrorMessage } from "../../ui/States";
import { useStoredState } from "../../ui/storage";
import { OpenFile } from "./OpenFile";
import { QuickConnect } from "./QuickConnect";

export function GoalBox() {
  const [goal, setGoal] = useStoredState("goal", "");
  const mutation = useAction();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    mutation.run(async () => {
      if (!goal.trim()) throw new Error("Say what you want done, in a sentence or two.");
      await startSession({ kind: "send_goal", goal }, goal);
      setGoal(undefined);
    });
  }

  return (
    <Stack gap="xs">
      <form className="surface goal-box" onSubmit={submit}>
        <Textarea
          aria-label="Your goal"
          placeholder="Drop the refunded orders, total the amount per region, highest first"
          variant="unstyled"
          size="md"
          px={6}
          autosize
          autoFocus
          minRows={3}
          maxRows={12}
          value={goal}
          onChange={(event) => setGoal(event.target.value)}
          onKeyDown={submitOnEnter}
        />
        <Group justify="space-between" gap="xs">
          <OpenFile run={mutation.run} />
          <StartByHand run={mutation.run} />
          <Button type="submit" loading={mutation.isPending} rightSection={<ArrowRight size={16} />}>
            Start
          </Button>
        </Group>
      </form>
      <ErrorMessage>{mutation.error}</ErrorMessage>
      <PlannerNote />
      <RequireRole from="admin">
        <QuickConnect />
      </RequireRole>
    </Stack>
  );
}

function PlannerNote() {
  const { data: settings, error } = useQuery(modelsQuery);
  if (error) return <ErrorMessage>{error.message}</ErrorMessage>;
  const offline = "The offline planner builds plain table, text, formula and web request jobs.";
  return (
    <Text size="xs" c="dimmed" ta="center" mih={22}>
      {settings && !settings.in_use && `No model is connected. ${offline}`}
      {settings?.in_use &&
        (settings.offline ? `You chose to plan offline. ${offline}` : `Plans are made by ${plannerOf(settings)}.`)}
    </Text>
  );
}

/** Opens a session with an empty canvas. */
function StartByHand({ run }: { run: (work: () => Promise<unknown>) => void }) {
  const open = async () => navigate(`/sessions/${(await post<SessionView>("/sessions")).id}`);
  return (
    <Button
      variant="subtle"
      color="gray"
      px="xs"
      mr="auto"
      leftSection={<PencilRuler size={16} />}
      onClick={() => run(open)}
    >
      Build by hand
    </Button>
  );
}
