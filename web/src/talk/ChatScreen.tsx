// A published chat. Its visitor has no account, so it asks only its own address.
import { Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { useCallback, useEffect, useState } from "react";
import { messageOf } from "../api/http";
import type { ChatInfo } from "../contract";
import { askDoor } from "../publishing/visiting";
import { Loading, Problem } from "../ui/States";
import { useConversation } from "./conversation";
import { Talk } from "./Talk";

export function ChatScreen({ token }: { token: string }) {
  const [info, setInfo] = useState<ChatInfo>();
  const [error, setError] = useState<string>();
  const ask = useCallback(
    async (path: string, body?: unknown) => (await askDoor(`chats/${encodeURIComponent(token)}${path}`, body)).json(),
    [token],
  );
  const conversation = useConversation(token, ask);
  useDocumentTitle(info?.title ?? "Sayflow");
  useEffect(() => {
    ask("").then(setInfo, (why) => setError(messageOf(why)));
  }, [ask]);

  return (
    <main className="talk-page">
      {info ? (
        <>
          <Title size="h3">{info.title}</Title>
          <Talk place={token} chat={info.chat} inputs={info.inputs} conversation={conversation} />
        </>
      ) : error ? (
        <Problem>{error}</Problem>
      ) : (
        <Loading />
      )}
    </main>
  );
}
