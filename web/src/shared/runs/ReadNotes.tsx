import { BulletList } from "../../ui/Section";

/** What a run, or one of its steps, guessed or left out when it read a file. */
export function ReadNotes({ notes = [] }: { notes?: (string | { text: string })[] }) {
  const texts = notes.map((note) => (typeof note === "string" ? note : note.text));
  return <BulletList title="How it was read" color="var(--warn)" items={[...new Set(texts)]} />;
}
