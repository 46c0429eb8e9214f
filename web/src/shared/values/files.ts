// Helpers for file values, whose format contract/files.py defines.
import { upload } from "../../api/http";
import type { Preview } from "../../contract";
import { count } from "../../ui/format";
import { isObject } from "./json";

export type FileValue = { name: string; $text: string } | { name: string; $base64: string };

export const isFile = (value: unknown): value is FileValue =>
  isObject(value) &&
  Object.keys(value).length === 2 &&
  typeof value.name === "string" &&
  (typeof value.$text === "string" || typeof value.$base64 === "string");

/** By default the blob has a binary type, so that the browser saves an untrusted file and never displays it. */
export function blobOf(file: FileValue, type = "application/octet-stream"): Blob {
  if ("$text" in file) return new Blob([file.$text], { type });
  const signs = atob(file.$base64);
  const bytes = new Uint8Array(signs.length);
  for (let at = 0; at < signs.length; at++) bytes[at] = signs.charCodeAt(at); // much faster than `from`
  return new Blob([bytes], { type });
}

/** A name decides only whether a large file is loaded unasked. */
export const MEDIA_NAME = /\.(png|jpe?g|gif|webp|avif|svg|mp3|wav|ogg|opus|flac|m4a|aac)$/i;

const SIGNATURES: [type: string, start: RegExp][] = [
  ["image/png", /^\x89PNG/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF.{4}WEBP/s],
  ["image/avif", /^.{4}ftypavi[fs]/s],
  ["image/svg+xml", /^(\ufeff|\xef\xbb\xbf)?(\s|<[?!][^>]*>)*<svg\s[^>]*xmlns=/],
  ["audio/mpeg", /^(ID3[^ -~]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb])/],
  ["audio/aac", /^\xff[\xf1\xf9]/],
  ["audio/wav", /^RIFF.{4}WAVE/s],
  ["audio/ogg", /^OggS[^ -~]/],
  ["audio/flac", /^fLaC/],
  ["audio/mp4", /^.{4}ftypM4[AB]/s],
  ["video/mp4", /^.{4}ftyp(iso|mp4|qt|M4V|avc1)/s],
  ["video/webm", /^.E\xdf\xa3/s],
];

/** The type of a picture, sound or video that browsers can show, judged by its first bytes. */
export function mediaType(file: FileValue): string | undefined {
  try {
    const start = "$text" in file ? file.$text : atob(file.$base64.slice(0, 2000).replace(/\s/g, "").slice(0, 1200));
    return SIGNATURES.find(([, signature]) => signature.test(start.slice(0, 900)))?.[0];
  } catch {
    return undefined; // not base64, which its download will say
  }
}

/** Unlike a `blob:` address, this has no origin, so an SVG that is opened in a tab of its own can reach nothing. */
export const pictureAddress = (file: FileValue, type: string) =>
  "$text" in file
    ? `data:${type},${encodeURIComponent(file.$text.replace(/\p{Cs}/gu, ""))}`
    : `data:${type};base64,${file.$base64.replace(/\s/g, "")}`;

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

export const previewFile = (file: FileValue) =>
  upload<Preview>(`/read/preview?name=${encodeURIComponent(file.name)}`, blobOf(file));

export function saveBlob(content: Blob, name: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

export const download = (file: FileValue) => saveBlob(blobOf(file), file.name);
