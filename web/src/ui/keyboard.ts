import { type KeyboardEvent, useEffect, useState } from "react";

export function focusMain() {
  const main = document.querySelector("main");
  main?.setAttribute("tabindex", "-1");
  main?.addEventListener("blur", () => main.removeAttribute("tabindex"), { once: true });
  main?.focus({ preventScroll: true });
}

const isFocusLost = () => document.activeElement === document.body;

let hasNavigated = false;
const markNavigated = () => {
  hasNavigated = true;
};
for (const event of ["pushState", "popstate"]) addEventListener(event, markNavigated); // wouter sends the first

/** Focuses the main content after navigation, because the clicked link is gone. */
export function useFocusAfterNavigation() {
  useEffect(() => {
    if (hasNavigated && isFocusLost()) focusMain();
  }, []);
}

/** Returns the focused element. For a menu item it returns the menu's button, because the menu closes. */
function opener() {
  const menuButton = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  return (menuButton ? document.getElementById(menuButton) : document.activeElement) as HTMLElement | null;
}

/** Returns the focus to the element that opened this component when it unmounts. */
export function useRestoreFocus() {
  const [from] = useState(opener);
  useEffect(() => {
    // A closing menu refocuses its button after a delay, which would take the focus from this component.
    const giveUp = ({ relatedTarget }: FocusEvent) => (relatedTarget as HTMLElement | null)?.focus();
    from?.addEventListener("focus", giveUp);
    return () => {
      from?.removeEventListener("focus", giveUp);
      if (isFocusLost()) from?.focus();
    };
  }, [from]);
}

/** For a text area: Enter sends its form, Shift+Enter breaks the line. */
export function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
