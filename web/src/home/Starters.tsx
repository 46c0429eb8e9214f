import { Group, Text, UnstyledButton } from "@mantine/core";
import { ArrowUpRight } from "lucide-react";
import { useTask } from "../api/hooks";
import type { Starter } from "../contract";
import { Problem } from "../ui/States";
import { start } from "./start";

export function Starters({ starters }: { starters: Starter[] }) {
  const task = useTask();
  return (
    <>
      <Group gap="sm" align="stretch">
        {starters.map(({ title, goal, examples }) => (
          <UnstyledButton
            key={title}
            className="surface pressable starter"
            onClick={() => task.start(() => start({ kind: "send_goal", goal, examples }))}
          >
            <Group justify="space-between" wrap="nowrap" w="100%">
              <Text size="sm" fw={600}>
                {title}
              </Text>
              <ArrowUpRight size={15} color="var(--brand)" />
            </Group>
            <Text fz={13} c="dimmed" lineClamp={3}>
              {goal}
            </Text>
          </UnstyledButton>
        ))}
      </Group>
      <Problem>{task.error}</Problem>
    </>
  );
}
