// The public page of a chat workflow. Visitors have no account, so it calls only the chat's own endpoint.
import { Title } from "@mantine/core";
import { useCallback } from "react";
import { publicJson } from "../../api/public";
import type { ChatInfo } from "../../contract";
import { ChatView } from "../../shared/chat/ChatView";
import { type ChatRequest, useChat } from "../../shared/chat/useChat";
import { PublicPage } from "../../ui/PublicPage";

export function ChatScreen({ token }: { token: string }) {
  const page = `chats/${encodeURIComponent(token)}`;
  const ask = useCallback<ChatRequest>((path, body, headers) => publicJson(page + path, body, headers), [page]);
  const conversation = useChat(token, ask);
  return (
    <main className="chatbot-page">
      <PublicPage<ChatInfo> path={page}>
        {({ title, chat, inputs }) => (
          <>
            <Title size="h3">{title}</Title>
            <ChatView storageKey={token} chat={chat} inputs={inputs} conversation={conversation} page={page} />
          </>
        )}
      </PublicPage>
    </main>
  );
}
