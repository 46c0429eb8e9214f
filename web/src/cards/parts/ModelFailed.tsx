import { Button, Group } from "@mantine/core";
import { Link } from "wouter";
import { Only } from "../../access/Only";
import { useMayTake } from "../../access/store";
import { useTask } from "../../api/hooks";
import { choose, models } from "../../models/store";
import { send, useSending } from "../../session/link";
import { useSession } from "../../session/store";
import { Problem } from "../../ui/States";
import { retryOf } from "./retry";

/** The ways on from a model that failed. Only the user's click changes who plans. */
export function ModelFailed({ seq }: { seq: number }) {
  const cards = useSession((state) => state.cards);
  const offers = useSession((state) => state.session?.offers);
  const offline = models.use().data?.offline;
  const sending = useSending();
  const task = useTask();
  const action = retryOf(cards, seq, offers ?? []);
  if (!useMayTake(action?.kind ?? "") || !action) return null;

  const goOffline = () => task.start(() => choose({ offline: true }).then(() => send(action)));
  return (
    <>
      <Group gap={6}>
        <Button size="xs" disabled={sending} onClick={() => send(action)}>
          Try again
        </Button>
        <Only from="admin">
          {!offline && (
            <Button size="xs" variant="default" disabled={sending} loading={task.working} onClick={goOffline}>
              Plan offline instead
            </Button>
          )}
          <Button size="xs" variant="subtle" color="gray" component={Link} href="/settings">
            Model settings
          </Button>
        </Only>
      </Group>
      <Problem>{task.error}</Problem>
    </>
  );
}
