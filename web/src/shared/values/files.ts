// Helpers for file values, whose format contract/files.py defines.
import { upload } from "../../api/http";
import type { ParsedValue } from "../../contract";
import { count } from "../../ui/format";
import { isObject } from "./json";

export type FileValue = { name: string; $text: string } | { name: string; $base64: string };

export const isFile = (value: unknown): value is FileValue =>
  isObject(value) &&
  Object.keys(value).length === 2 &&
  typeof value.name === "string" &&
  (typeof value.$text === "string" || typeof value.$base64 === "string");

/** The blob has a binary type, so that the browser saves an untrusted file and never displays it. */
function blobOf(file: FileValue): Blob {
  const content = "$text" in file ? file.$text : Uint8Array.from(atob(file.$base64), (sign) => sign.charCodeAt(0));
  return new Blob([content], { type: "application/octet-stream" });
}

export function sizeOf(file: FileValue): string {
  const size = "$text" in file ? blobOf(file).size : Math.floor((file.$base64.replace(/[=\s]/g, "").length * 3) / 4);
  return formatBytes(size);
}

export const formatBytes = (size: number) =>
  size < 1024 ? count(size, "byte") : `${Math.round(size / 1024).toLocaleString()} KB`;

export async function fileFrom(chosen: File): Promise<FileValue> {
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(new Error(`${chosen.name} could not be opened.`));
    reader.readAsDataURL(chosen);
  });
  return { name: chosen.name, $base64: String(reader.result).split("base64,")[1] ?? "" };
}

export const readFile = (file: FileValue) =>
  upload<ParsedValue>(`/read/input?name=${encodeURIComponent(file.name)}`, blobOf(file));

export function saveBlob(content: Blob, name: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

export const download = (file: FileValue) => saveBlob(blobOf(file), file.name);
