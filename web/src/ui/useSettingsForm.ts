// Form state for stored settings. It holds only the edits, so a save never writes back stale values of other fields.
import { useState } from "react";

interface Stored<Value> {
  /** The last fetched value, or undefined if nothing is stored yet. */
  stored: Value | undefined;
  /** The initial value when nothing is stored. */
  blank?: Value;
  /** Asks the server for what is stored now. */
  read: () => Promise<Value | undefined>;
  /** Brings `stored` up to date. */
  refresh: () => void;
}

export function useSettingsForm<Value extends object>({ stored, blank, read, refresh }: Stored<Value>) {
  const [edits, setEdits] = useState<Partial<Value>>({});
  // Until the refresh has come, what was saved is newer than `stored`.
  const [saved, setSaved] = useState<{ value: Value; over?: Value }>();
  const base = saved && saved.over === stored ? saved.value : (stored ?? blank);

  /** Fetches the stored value and applies the edits to it. */
  async function merged(): Promise<Value> {
    const present = await read();
    if (stored && !present) throw new Error("This was removed in the meantime, so nothing was saved.");
    return { ...(present ?? blank), ...edits } as Value;
  }

  return {
    value: { ...base, ...edits } as Value,
    edits,
    stage: Object.keys(edits).length > 0 ? ("changed" as const) : saved ? ("saved" as const) : ("untouched" as const),
    edit: (more: Partial<Value>) => setEdits((before) => ({ ...before, ...more })),
    merged,
    async save(write: (value: Value) => Promise<unknown>) {
      try {
        const value = await merged();
        await write(value);
        setSaved({ value, over: stored });
      } finally {
        refresh();
      }
      // What was typed while it was being saved is still an edit.
      setEdits((now) => {
        const later = Object.entries(now).filter(([name, edit]) => edit !== edits[name as keyof Value]);
        return Object.fromEntries(later) as Partial<Value>;
      });
    },
  };
}
