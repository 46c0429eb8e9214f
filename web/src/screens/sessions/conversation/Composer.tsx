import { ActionIcon, Textarea } from "@mantine/core";
import { ArrowUp } from "lucide-react";
import type { SyntheticEvent } from "react";
import { useIsAsking } from "../../../shared/session/cards";
import { send, useSending } from "../../../shared/session/socket";
import { composerKey } from "../../../shared/session/start";
import { useOffer, useSession } from "../../../shared/session/store";
import { submitOnEnter } from "../../../ui/keyboard";
import { useStoredState } from "../../../ui/storage";

/** The message box. The user can always type, but can send only when the server accepts text. */
export function Composer() {
  const key = composerKey(useSession((state) => state.id));
  const [text, setText] = useStoredState(key, "");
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
