import { Anchor, Group, Text } from "@mantine/core";
import { useCallback } from "react";
import { Link } from "wouter";
import { get, post } from "../../../api/http";
import type { Chat, ChatTurn, Input } from "../../../contract";
import { RequireRole } from "../../../shared/auth/user";
import { ChatView } from "../../../shared/chat/ChatView";
import { type ChatRequest, useChat } from "../../../shared/chat/useChat";
import { SaveAsExample } from "../../../shared/examples/SaveAsExample";
import { isActive } from "../../../shared/runs/describe";
import { useSession } from "../../../shared/session/store";
import { NamedValues } from "../../../shared/values/Outputs";
import { Collapsible } from "../../../ui/Collapsible";

export function TryChat() {
  const workflowId = useSession((state) => state.session?.workflow_id);
  const draft = useSession((state) => state.canvas?.draft);
  if (!workflowId || !draft?.chat) return <Text size="sm">This is not a chat workflow.</Text>;
  return (
    <RequireRole from="builder" to="try the chat">
      <DraftChat key={workflowId} workflowId={workflowId} chat={draft.chat} inputs={draft.inputs} />
    </RequireRole>
  );
}

function DraftChat({ workflowId, chat, inputs }: { workflowId: string; chat: Chat; inputs: Record<string, Input> }) {
  const path = `/workflows/${workflowId}/conversations`;
  const ask = useCallback<ChatRequest>(
    (rest, body, headers) => (body ? post(path + rest, body, headers) : get(path + rest)),
    [path],
  );
  const conversation = useChat(workflowId, ask);
  const variables = conversation.transcript?.variables ?? {};

  const renderFooter = (turn: ChatTurn) => (
    <Group gap="xs">
      {!isActive(turn) && (
        <SaveAsExample run={{ run_id: turn.run_id, workflow_id: workflowId, finished_at: turn.at }} />
      )}
      <Anchor component={Link} href={`/runs/${turn.run_id}`} size="xs">
        See the run
      </Anchor>
    </Group>
  );

  return (
    <div className="chatbot-panel">
      <Text size="xs" c="dimmed">
        This is the draft. Its writes are simulated; its reads are really made, and a model is really asked.
      </Text>
      {Object.keys(variables).length > 0 && (
        <section aria-label="Variables" className="chatbot-variables">
          <Collapsible label="Variables" open>
            <NamedValues values={variables} />
          </Collapsible>
        </section>
      )}
      <ChatView
        storageKey={workflowId}
        chat={chat}
        inputs={inputs}
        conversation={conversation}
        renderFooter={renderFooter}
      />
    </div>
  );
}
