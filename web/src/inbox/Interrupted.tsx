import { Anchor, Button, Group, Text } from "@mantine/core";
import { CirclePause } from "lucide-react";
import { Link } from "wouter";
import { Only } from "../access/Only";
import { useTask } from "../api/hooks";
import { post } from "../api/http";
import { Shell } from "../cards/parts/Shell";
import type { InboxItem } from "../contract";
import { Problem } from "../ui/States";
import { moment } from "../ui/words";
import { inbox } from "./store";

/** A run that was interrupted, and goes on only if a person says so. Its own page has the controls already. */
export function Interrupted({ item, from }: { item: InboxItem; from?: string }) {
  const task = useTask();
  const choice = (label: string, route: string) => (
    <Button
      size="xs"
      variant="default"
      disabled={task.working}
      onClick={({ detail }) => detail < 2 && task.start(() => post(`/runs/${item.run_id}/${route}`).then(inbox.reload))}
    >
      {label}
    </Button>
  );
  return (
    <article aria-label={item.message}>
      <Shell icon={CirclePause} tone="warn" title="Should this run go on?">
        {from && (
          <Text size="xs" c="dimmed">
            <Anchor component={Link} href={`/runs/${item.run_id}`} inherit underline="always">
              {from}
            </Anchor>
            {` · started ${moment(item.since)}`}
          </Text>
        )}
        <div className="prose">{item.message}</div>
        {from && (
          <Only from="builder" to="answer this">
            <Problem>{task.error}</Problem>
            <Group gap={6}>
              {choice("Resume it", "resume")}
              {choice("Cancel it", "cancel")}
            </Group>
          </Only>
        )}
      </Shell>
    </article>
  );
}
