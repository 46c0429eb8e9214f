export const count = (number: number, noun: string) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const capitalise = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** `for_each` as "For each". */
export const humanise = (name: string) => capitalise(name.replaceAll("_", " "));

export const formatTime = (iso: string) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function uniqueName(stem: string, taken: Iterable<string>, separator = "_"): string {
  const names = new Set(taken);
  let name = stem;
  for (let number = 2; names.has(name); number++) name = stem + separator + number;
  return name;
}

const PLANNERS: Record<string, string> = { offline: "Offline planner", skills: "Saved skills" };

export const plannerName = (planner: string) => PLANNERS[planner] ?? planner;

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1) return "<1 ms";
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1000).toFixed(1)} s`;
  const minutes = Math.round(milliseconds / 60_000);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
