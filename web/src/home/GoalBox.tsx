import { Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { ArrowRight } from "lucide-react";
import type { SyntheticEvent } from "react";
import { useTask } from "../api/hooks";
import { StartByHand } from "../editing/StartByHand";
import { ConnectModel } from "../models/ConnectModel";
import { plannerOf, useFreshModels } from "../models/store";
import { useKept } from "../session/kept";
import { submitOnEnter } from "../ui/keys";
import { Problem } from "../ui/States";
import { OpenFile } from "./OpenFile";
import { start } from "./start";

export function GoalBox() {
  const [goal, setGoal] = useKept("goal", "");
  const task = useTask();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    task.start(async () => {
      if (!goal.trim()) throw new Error("Say what you want done, in a sentence or two.");
      await start({ kind: "send_goal", goal }, goal);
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
          <OpenFile start={task.start} />
          <StartByHand start={task.start} />
          <Button type="submit" loading={task.working} rightSection={<ArrowRight size={16} />}>
            Start
          </Button>
        </Group>
      </form>
      <Problem>{task.error}</Problem>
      <WhoPlans />
    </Stack>
  );
}

function WhoPlans() {
  const { data: settings, error } = useFreshModels();
  if (error) return <Problem>{error}</Problem>;
  const offline = "The offline planner builds plain table, text, formula and web request jobs.";
  return (
    <Group justify="center" gap="0 4px" mih={22}>
      <Text size="xs" c="dimmed" ta="center">
        {settings && !settings.in_use && `No model is connected. ${offline}`}
        {settings?.in_use &&
          (settings.offline ? `You chose to plan offline. ${offline}` : `Plans are made by ${plannerOf(settings)}.`)}
      </Text>
      {settings && !settings.in_use && <ConnectModel size="compact-xs" variant="subtle" leftSection={null} />}
    </Group>
  );
}
