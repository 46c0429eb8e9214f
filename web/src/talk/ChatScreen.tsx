// A published chat. Its visitor has no account, so it asks only its own address.
import { Title } from "@mantine/core";
import { useCallback } from "react";
import type { ChatInfo } from "../contract";
import { readDoor, Visited } from "../publishing/visiting";
import { type Ask, useConversation } from "./conversation";
import { Talk } from "./Talk";

export function ChatScreen({ token }: { token: string }) {
  const page = `chats/${encodeURIComponent(token)}`;
  const ask = useCallback<Ask>((path, body, headers) => readDoor(page + path, body, headers), [page]);
  const conversation = useConversation(token, ask);
  return (
    <main className="talk-page">
      <Visited<ChatInfo> path={page}>
        {({ title, chat, inputs }) => (
          <>
            <Title size="h3">{title}</Title>
            <Talk place={token} chat={chat} inputs={inputs} conversation={conversation} />
          </>
        )}
      </Visited>
    </main>
  );
}
