// Keeps typed text and unacknowledged submissions in the tab's session storage, so that they survive a reload.
import { create } from "zustand";
import { parseJson } from "../api/http";

const useValues = create<Record<string, unknown>>(() => ({}));
const PREFIX = "sayflow:";

function readAll(): Record<string, unknown> {
  const ours = Object.entries<string>(sessionStorage).filter(([key]) => key.startsWith(PREFIX));
  return Object.fromEntries(ours.map(([key, json]) => [key.slice(PREFIX.length), parseJson(json)]));
}

try {
  useValues.setState(readAll());
} catch {
  // Storage is switched off; values last until the page is left.
}

export const readStored = <Value>(key: string) => useValues.getState()[key] as Value | undefined;

/** Writing `undefined` removes the key. */
export function writeStored(key: string, value: unknown) {
  useValues.setState({ [key]: value });
  try {
    sessionStorage.removeItem(PREFIX + key);
    if (value !== undefined) sessionStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    // Past the browser's quota the value stays in memory only.
  }
}

export function useStoredState<Value>(key: string, initial: Value): [Value, (value: Value | undefined) => void] {
  const value = useValues((values) => values[key]) as Value | undefined;
  return [value ?? initial, (next) => writeStored(key, next)];
}
