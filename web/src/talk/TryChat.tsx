import { Anchor, Group, Text } from "@mantine/core";
import { useCallback } from "react";
import { Link } from "wouter";
import { Only } from "../access/Only";
import { get, post } from "../api/http";
import type { Chat, ChatTurn, Input } from "../contract";
import { KeepAsExample } from "../examples/KeepAsExample";
import { isLive } from "../history/words";
import { useSession } from "../session/store";
import { Fold } from "../ui/Fold";
import { NamedValues } from "../values/NamedValues";
import { type Ask, useConversation } from "./conversation";
import { Talk } from "./Talk";

export function TryChat() {
  const workflowId = useSession((state) => state.session?.workflow_id);
  const draft = useSession((state) => state.canvas?.draft);
  if (!workflowId || !draft?.chat) return <Text size="sm">This is not a chat workflow.</Text>;
  return (
    <Only from="builder" to="try the chat">
      <Trial key={workflowId} workflowId={workflowId} chat={draft.chat} inputs={draft.inputs} />
    </Only>
  );
}

function Trial({ workflowId, chat, inputs }: { workflowId: string; chat: Chat; inputs: Record<string, Input> }) {
  const path = `/workflows/${workflowId}/conversations`;
  const ask = useCallback<Ask>(
    (rest, body, headers) => (body ? post(path + rest, body, headers) : get(path + rest)),
    [path],
  );
  const conversation = useConversation(workflowId, ask);
  const variables = conversation.transcript?.variables ?? {};

  const under = (turn: ChatTurn) => (
    <Group gap="xs">
      {!isLive(turn) && <KeepAsExample run={{ run_id: turn.run_id, workflow_id: workflowId, finished_at: turn.at }} />}
      <Anchor component={Link} href={`/runs/${turn.run_id}`} size="xs">
        See the run
      </Anchor>
    </Group>
  );

  return (
    <div className="talk-panel">
      <Text size="xs" c="dimmed">
        This is the draft. Its writes are simulated; its reads are really made, and a model is really asked.
      </Text>
      {Object.keys(variables).length > 0 && (
        <section aria-label="Variables" className="talk-variables">
          <Fold label="Variables" open>
            <NamedValues values={variables} />
          </Fold>
        </section>
      )}
      <Talk place={workflowId} chat={chat} inputs={inputs} conversation={conversation} under={under} />
    </div>
  );
}
