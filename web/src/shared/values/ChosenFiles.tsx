import { CloseButton, Group, Text } from "@mantine/core";
import { Paperclip } from "lucide-react";
import { type FileValue, isFile, sizeOf } from "./files";

export const isFileList = (value: unknown): value is FileValue[] =>
  Array.isArray(value) && value.length > 0 && value.every(isFile);

/** Returns the files that an input holds so far. An example may give a single file for a list. */
export const filesOf = (value: unknown) => [value].flat().filter(isFile);

/** Lists the files chosen for one input, each with a button that removes it. */
export function ChosenFiles({ files, onChange }: { files: FileValue[]; onChange: (files: FileValue[]) => void }) {
  return files.map((file, index) => (
    <Group key={index} gap={6} wrap="nowrap">
      <Paperclip size={14} aria-hidden style={{ flex: "none" }} />
      <Text size="sm" style={{ overflowWrap: "anywhere" }}>
        {file.name}
      </Text>
      <Text size="xs" c="dimmed" mr="auto" flex="none">
        {sizeOf(file)}
      </Text>
      <CloseButton size="sm" aria-label={`Remove ${file.name}`} onClick={() => onChange(files.toSpliced(index, 1))} />
    </Group>
  ));
}
