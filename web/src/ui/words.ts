export const count = (number: number, noun: string) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const capitalise = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** `for_each` as "For each". */
export const humanise = (name: string) => capitalise(name.replaceAll("_", " "));

export const moment = (iso: string) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const plannerName = (planner: string) => (planner === "offline" ? "Offline planner" : planner);
