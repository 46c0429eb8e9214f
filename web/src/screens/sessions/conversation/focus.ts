// Moves the keyboard focus to the composer.
import { flushSync } from "react-dom";
import { composerKey } from "../../../shared/session/start";
import { useSession } from "../../../shared/session/store";
import { showPane } from "../../../shared/session/view";
import { readStored, writeStored } from "../../../ui/storage";

/** Whether the focus is on the body or the action bar, so that taking it interrupts nothing. */
export const isFocusIdle = () => document.activeElement?.matches("body, .action-bar") ?? true;

export function focusComposer() {
  const box = document.querySelector<HTMLTextAreaElement>(".composer textarea");
  box?.focus();
  box?.setSelectionRange(box.value.length, box.value.length);
}

const UNFINISHED_REQUEST = /(^|\n)Replace the placeholder \w+ with: ?$/;

/** Starts a message that asks to replace a placeholder, below any text that is already typed. */
export function askToReplace(id: string) {
  const key = composerKey(useSession.getState().id);
  const typed = (readStored<string>(key) ?? "").replace(UNFINISHED_REQUEST, "").trimEnd();
  const text = `${typed}${typed && "\n"}Replace the placeholder ${id} with: `;
  flushSync(() => {
    writeStored(key, text);
    showPane("chat");
  });
  focusComposer();
}
