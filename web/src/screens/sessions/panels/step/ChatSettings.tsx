import { Checkbox } from "@mantine/core";
import { useSession } from "../../../../shared/session/store";
import type { JsonObject } from "../../../../types";
import type { FieldProps } from "./fields/context";
import { ObjectFields } from "./fields/Field";

const NEW_CHAT = { message: "message", opening: "", suggestions: [] };
const TEXT = { type: "text", description: "", required: true, default: null };

/** Edits a workflow's chat settings. The message goes to the first text input, which is created if there is none. */
export function ChatSettings({ schema, value, onChange }: FieldProps<JsonObject>) {
  const inputs = value.inputs as Record<string, { type?: string }>;
  const saved = useSession((state) => state.canvas?.draft.chat);

  function switchOn() {
    if (saved) return onChange({ chat: saved });
    const texts = Object.keys(inputs).filter((name) => (inputs[name]?.type ?? "text") === "text");
    const message = texts.find((name) => name === NEW_CHAT.message) ?? texts[0];
    onChange(message ? { chat: { ...NEW_CHAT, message } } : { chat: NEW_CHAT, inputs: { ...inputs, message: TEXT } });
  }

  return (
    <>
      <Checkbox
        label="This is a chat"
        description="It takes a message, and replies by its answer steps."
        checked={Boolean(value.chat)}
        onChange={(event) => (event.target.checked ? switchOn() : onChange({ chat: null }))}
      />
      {value.chat && (
        <ObjectFields
          schema={schema}
          path="chat"
          value={value.chat as JsonObject}
          onChange={(chat) => onChange({ chat })}
        />
      )}
    </>
  );
}
