import { type KeyboardEvent, useEffect, useState } from "react";

export function focusMain() {
  const main = document.querySelector("main");
  main?.setAttribute("tabindex", "-1");
  main?.addEventListener("blur", () => main.removeAttribute("tabindex"), { once: true });
  main?.focus({ preventScroll: true });
}

const isDropped = () => document.activeElement === document.body;

let hasMoved = false;
const noteMove = () => {
  hasMoved = true;
};
for (const event of ["pushState", "popstate"]) addEventListener(event, noteMove); // wouter sends the first

/** For a new screen: the link that led here is gone, and the focus with it. */
export function useFocusAfterNavigation() {
  useEffect(() => {
    if (hasMoved && isDropped()) focusMain();
  }, []);
}

/** A menu closes behind its item, so its own button stands for it. */
function opener() {
  const menuButton = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  return (menuButton ? document.getElementById(menuButton) : document.activeElement) as HTMLElement | null;
}

/** Once the component is gone, the focus goes back to what opened it. */
export function useRestoreFocus() {
  const [from] = useState(opener);
  useEffect(() => {
    // A menu takes the focus back to its button a moment after it closes, which is too soon.
    const giveUp = ({ relatedTarget }: FocusEvent) => (relatedTarget as HTMLElement | null)?.focus();
    from?.addEventListener("focus", giveUp);
    return () => {
      from?.removeEventListener("focus", giveUp);
      if (isDropped()) from?.focus();
    };
  }, [from]);
}

/** For a text area: Enter sends its form, Shift+Enter breaks the line. */
export function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
