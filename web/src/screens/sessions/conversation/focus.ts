// Where the keyboard is, as buttons and forms come and go.
import { flushSync } from "react-dom";
import { composerKey } from "../../../shared/session/start";
import { useSession } from "../../../shared/session/store";
import { showPane } from "../../../shared/session/view";
import { readStored, writeStored } from "../../../ui/storage";

/** The button that was pressed has gone, or the dock only holds the focus for want of a better place. */
export const isFocusIdle = () => document.activeElement?.matches("body, .dock") ?? true;

export function focusComposer() {
  const box = document.querySelector<HTMLTextAreaElement>(".composer textarea");
  box?.focus();
  box?.setSelectionRange(box.value.length, box.value.length);
}

const BEGUN = /(^|\n)Replace the placeholder \w+ with: ?$/;

/** Begins the message that replaces a placeholder, below anything that was typed already. */
export function askToReplace(id: string) {
  const key = composerKey(useSession.getState().id);
  const typed = (readStored<string>(key) ?? "").replace(BEGUN, "").trimEnd();
  const text = `${typed}${typed && "\n"}Replace the placeholder ${id} with: `;
  flushSync(() => {
    writeStored(key, text);
    showPane("chat");
  });
  focusComposer();
}
