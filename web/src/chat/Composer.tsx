import { ActionIcon, Textarea } from "@mantine/core";
import { ArrowUp } from "lucide-react";
import type { SyntheticEvent } from "react";
import { useIsAsking } from "../session/cards";
import { useKept } from "../session/kept";
import { send, useSending } from "../session/link";
import { useOffer, useSession } from "../session/store";
import { submitOnEnter } from "../ui/keys";

export const composerKey = (sessionId: string) => `${sessionId}:composer`;

/** Typing is always possible; sending, whenever the server takes text. */
export function Composer() {
  const key = composerKey(useSession((state) => state.id));
  const [text, setText] = useKept(key, "");
  const asGoal = useOffer("send_goal");
  const asText = useOffer("say");
  const invitation = useIsAsking() ? "Type your answer" : "Ask a question, or say what to change";
  const ready = !useSending() && (asGoal || asText) && text.trim() !== "";

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (ready) send(asGoal ? { kind: "send_goal", goal: text } : { kind: "say", text }, { key, text });
  }

  return (
    <form className="surface composer" onSubmit={submit}>
      <Textarea
        aria-label="Message"
        placeholder={asGoal ? "Say what you want done" : invitation}
        variant="unstyled"
        flex={1}
        autosize
        maxRows={8}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={submitOnEnter}
      />
      <ActionIcon type="submit" size={32} mb={2} variant="light" aria-label="Send" disabled={!ready}>
        <ArrowUp size={17} />
      </ActionIcon>
    </form>
  );
}
