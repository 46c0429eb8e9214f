import { flushSync } from "react-dom";
import { showPane } from "../builder/view";
import { composerKey } from "../chat/Composer";
import { focusComposer } from "../chat/focus";
import { keep, kept } from "../session/kept";
import { useSession } from "../session/store";

const BEGUN = /(^|\n)Replace the placeholder \w+ with: ?$/;

/** Begins the message that replaces a placeholder, below anything that was typed already. */
export function askToReplace(id: string) {
  const key = composerKey(useSession.getState().id);
  const typed = (kept<string>(key) ?? "").replace(BEGUN, "").trimEnd();
  const text = `${typed}${typed && "\n"}Replace the placeholder ${id} with: `;
  flushSync(() => {
    keep(key, text);
    showPane("chat");
  });
  focusComposer();
}
