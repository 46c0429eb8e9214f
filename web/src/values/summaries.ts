// What stands for a large value, in the form that contract/summaries.py gives it.
import { get } from "../api/http";
import type { Summary } from "../contract";
import { isObject } from "./tables";

/** The most that the page takes in without being asked, or puts in a box. */
export const EASY_BYTES = 1_000_000;

export const isSummary = (value: unknown): value is { $summary: Summary } =>
  isObject(value) &&
  Object.keys(value).length === 1 &&
  isObject(value.$summary) &&
  /^[0-9a-f]{40}$/.test(String(value.$summary.id)) &&
  typeof value.$summary.length === "number" &&
  typeof value.$summary.size === "number";

export const pathOf = ({ id }: Summary) => `/values/${id}`;

/** With each summary in it replaced by its value. */
export async function whole(value: unknown): Promise<unknown> {
  if (isSummary(value)) return get(pathOf(value.$summary));
  if (Array.isArray(value)) return Promise.all(value.map(whole));
  if (!isObject(value)) return value;
  const parts = await Promise.all(Object.values(value).map(whole));
  return Object.fromEntries(Object.keys(value).map((key, place) => [key, parts[place]]));
}
