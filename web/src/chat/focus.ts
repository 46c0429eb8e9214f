// Where the keyboard is, as buttons and forms come and go.

/** The button that was pressed has gone, or the dock only holds the focus for want of a better place. */
export const isFocusIdle = () => document.activeElement?.matches("body, .dock") ?? true;

export function focusComposer() {
  const box = document.querySelector<HTMLTextAreaElement>(".composer textarea");
  box?.focus();
  box?.setSelectionRange(box.value.length, box.value.length);
}
