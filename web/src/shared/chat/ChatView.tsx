// The chat interface, used by both the session's Chat panel and the public page.
import "./chat.css";
import { Button, Group, Loader, Text, Textarea, VisuallyHidden } from "@mantine/core";
import { type KeyboardEvent, type ReactNode, type SyntheticEvent, useContext, useEffect, useMemo, useRef } from "react";
import { useAction } from "../../api/query";
import type { Chat, ChatTurn, Input } from "../../contract";
import type { JsonObject } from "../../types";
import { Collapsible } from "../../ui/Collapsible";
import { humanise } from "../../ui/format";
import { ErrorMessage } from "../../ui/States";
import { readStored, useStoredState, writeStored } from "../../ui/storage";
import { FilesField, InputFields, inputsToSend } from "../values/InputFields";
import { isSummary, publicSource, ValueSourceContext } from "../values/summaries";
import { ValueView } from "../values/ValueView";
import { escapeMarkdown, fillPlaceholders } from "./greeting";
import { Markdown } from "./Markdown";
import type { ChatState } from "./useChat";

const WAITS = "It waits for a time or a person. The answer will appear here.";
const REMARKS: Partial<Record<ChatTurn["status"], string>> = {
  failed: "It could not answer this message.",
  cancelled: "Stopped.",
  waiting: WAITS,
  paused: WAITS,
  needs_reconciliation: WAITS,
};

interface Props {
  /** The prefix of the keys in session storage. */
  storageKey: string;
  chat: Chat;
  inputs: Record<string, Input>;
  conversation: ChatState;
  /** The chat's address under /v1, if its visitor has no account. */
  page?: string;
  renderFooter?: (turn: ChatTurn) => ReactNode;
}

export function ChatView({ storageKey, chat, inputs, conversation, page, renderFooter }: Props) {
  const [text, setText] = useStoredState(`${storageKey}:message`, "");
  const [values, setValues] = useStoredState<JsonObject>(`${storageKey}:inputs`, {});
  const mutation = useAction();
  const box = useRef<HTMLTextAreaElement>(null);
  const log = useRef<HTMLDivElement>(null);
  const { transcript, busy } = conversation;
  const turns = transcript?.turns ?? [];
  const others = Object.fromEntries(Object.entries(inputs).filter(([name]) => name !== chat.message));
  const attachable = Object.entries(others).filter(([, { type }]) => type === "file" || type === "files");
  const details = Object.fromEntries(Object.entries(others).filter(([, { type }]) => !type.startsWith("file")));
  const setValue = (name: string, value: unknown) =>
    setValues({ ...readStored<JsonObject>(`${storageKey}:inputs`), [name]: value });
  const suggestions = chat.suggestions.map((suggestion) => fillPlaceholders(suggestion, others, values));

  const scrollKey = `${turns.length} ${turns.at(-1)?.status} ${turns.at(-1)?.answer.length}`;
  useEffect(() => {
    if (scrollKey) log.current?.scrollTo({ top: log.current.scrollHeight });
  }, [scrollKey]);

  // A picture arrives after its answer, and pushes the end out of sight.
  function followPicture({ target }: SyntheticEvent) {
    if (target instanceof HTMLImageElement && target.matches(".chatbot-files:last-of-type .file-media"))
      target.scrollIntoView({ block: "nearest" });
  }

  function act(work: () => Promise<unknown>) {
    box.current?.focus();
    mutation.run(work);
  }

  function say(message: string) {
    if (busy || !message.trim()) return;
    act(async () => {
      // The server remembers each input until it is sent again, so send empty ones as null.
      const cleared = Object.fromEntries(Object.keys(others).map((name) => [name, null]));
      await conversation.say(message, { ...cleared, ...inputsToSend(others, values) });
      const typed = readStored<string>(`${storageKey}:message`) ?? ""; // more may have been typed meanwhile
      if (typed.startsWith(message)) writeStored(`${storageKey}:message`, typed.slice(message.length));
    });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    say(text);
  }

  return (
    <div className="chatbot">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div className="chatbot-scroll" ref={log} tabIndex={0}>
        {Object.keys(details).length > 0 && (
          <Collapsible label="Details for this chat" open={Object.values(details).some(({ required }) => required)}>
            <InputFields inputs={details} values={values} onChange={setValue} />
          </Collapsible>
        )}
        <div className="chatbot-log" role="log" aria-label="Messages" onLoad={followPicture}>
          {chat.opening && <Reply>{fillPlaceholders(chat.opening, others, values, escapeMarkdown)}</Reply>}
          {turns.map((turn) => (
            <Exchange key={turn.run_id} turn={turn} page={page}>
              {renderFooter?.(turn)}
            </Exchange>
          ))}
        </div>
        {turns.length === 0 && (
          <Group gap="xs" role="group" aria-label="Suggestions">
            {suggestions.map((suggestion, index) => (
              <button
                key={index}
                type="button"
                className="chatbot-suggestion pressable"
                onClick={() => say(suggestion)}
              >
                {suggestion}
              </button>
            ))}
          </Group>
        )}
      </div>
      <ErrorMessage>{mutation.error ?? conversation.error}</ErrorMessage>
      {attachable.map(([name, { type }]) => (
        <FilesField
          key={name}
          name={name}
          label={`Attach ${humanise(name).toLowerCase()}`}
          single={type === "file"}
          value={values[name]}
          set={(value) => setValue(name, value)}
        />
      ))}
      <Textarea
        ref={box}
        aria-label="Your message"
        placeholder="Write a message"
        classNames={{ input: "chatbot-box" }}
        rows={2}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <Group justify="space-between">
        <Button variant="default" disabled={!transcript} onClick={() => act(async () => conversation.startAgain())}>
          Start again
        </Button>
        {busy ? (
          <Button key="stop" variant="default" onClick={() => act(conversation.stop)}>
            Stop the answer
          </Button>
        ) : (
          <Button loading={mutation.isPending} onClick={() => say(text)}>
            Send message
          </Button>
        )}
      </Group>
    </div>
  );
}

/** What stands for an attached file in an answer, also as a picture or as a link, whose words stay. */
const FILE_LABEL =
  /(?:!\[[^\]\n]*|\[([^\]\n]*))\]\(\[file [^\n]*?(?:KB|bytes?)\]\)|\[file [^\n]*?, [\d,]+ (?:KB|bytes?)\]/g;

function Exchange({ turn, page, children }: { turn: ChatTurn; page?: string; children: ReactNode }) {
  const { message, files, status, error, conversation_id, run_id } = turn;
  const hasFiles = isSummary(files) || (Array.isArray(files) && files.length > 0);
  const answer = hasFiles ? turn.answer.replace(FILE_LABEL, "$1") : turn.answer;
  const remark = REMARKS[status] ?? (turn.answer.trim() ? "" : "It had nothing to say.");
  const own = useContext(ValueSourceContext);
  const source = useMemo(
    () => (page ? publicSource(`${page}/${conversation_id}/${run_id}`) : own),
    [page, conversation_id, run_id, own],
  );
  return (
    <>
      <div className="chatbot-said prose">
        <VisuallyHidden>You: </VisuallyHidden>
        {message}
      </div>
      {answer.trim() && (
        // Hide the reply from screen readers until it is complete, so that it is read once.
        <Reply key={status} hidden={status === "running"}>
          {answer}
        </Reply>
      )}
      {hasFiles && (
        <div className="chatbot-files">
          <ValueSourceContext value={source}>
            <ValueView value={files} path="files" />
          </ValueSourceContext>
        </div>
      )}
      {status === "running" ? (
        <Loader type="dots" size="sm" role="img" aria-label="Answering" />
      ) : (
        remark && (
          <Text size="sm" c={status === "failed" ? "var(--bad)" : "dimmed"}>
            {remark} {error}
          </Text>
        )
      )}
      {children}
    </>
  );
}

const Reply = ({ children, hidden }: { children: string; hidden?: boolean }) => (
  <div className="chatbot-reply surface" aria-hidden={hidden}>
    <VisuallyHidden>Assistant: </VisuallyHidden>
    <Markdown>{children}</Markdown>
  </div>
);
