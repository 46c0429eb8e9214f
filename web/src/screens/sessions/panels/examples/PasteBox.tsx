import { Button, FileButton, Group, Stack, Text, Textarea } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useAction } from "../../../../api/query";
import type { ParsedValue } from "../../../../contract";
import { ChosenFiles, filesOf, isFileList } from "../../../../shared/values/ChosenFiles";
import { fileFrom } from "../../../../shared/values/files";
import { isRows } from "../../../../shared/values/json";
import { expandSummaries, isSummary, MAX_INLINE_BYTES } from "../../../../shared/values/summaries";
import { ValueView } from "../../../../shared/values/ValueView";
import { count } from "../../../../ui/format";
import { ErrorMessage } from "../../../../ui/States";
import { type FieldRole, holdsFile, type Pasted, parseContent, pastedFrom, type Wants, withoutText } from "./fields";

const TYPING_PAUSE_MS = 250;
const PLACEHOLDERS = {
  file: "Choose a file, or paste its text",
  files: "Add files, or paste the text of one",
  value: "Paste a table, text, a number or JSON",
};

interface Props {
  label: string;
  as: FieldRole;
  pasted: Pasted;
  onChange: (pasted: Pasted) => void;
  /** Shown above the box, beside the file button. */
  heading: ReactNode;
  placeholder?: string;
  /** The value's type is declared, so the plain text option is hidden. */
  typed?: boolean;
  /** Keep what is chosen as files. Otherwise a single text file's content is pasted into the box. */
  wants?: Wants;
}

/** A text area that also accepts a file, and shows how the server parses its content. */
export function PasteBox({ label, as, pasted, onChange, heading, placeholder, typed, wants }: Props) {
  const { reading, error } = useParsedValue(as, pasted);
  const [previewing, setPreviewing] = useState(false);
  const opening = useAction();
  const resetFile = useRef<() => void>(null);
  const rows = pasted.plain ? null : reading?.rows;
  const value = pasted.exact?.value;
  const takesMany = wants === "files" || isFileList(value);

  const open = (file: File, others: File[]) =>
    opening.run(async () => {
      resetFile.current?.(); // so that the same file can be chosen again
      if (takesMany || others.length > 0) {
        const kept = takesMany ? filesOf(await expandSummaries(value)) : [];
        return onChange(withoutText([...kept, ...(await Promise.all([file, ...others].map(fileFrom)))]));
      }
      const isLarge = file.size > MAX_INLINE_BYTES;
      if (wants || (typed && isLarge)) return onChange(pastedFrom(await fileFrom(file), as));
      const { read_as, value: parsed, text } = await parseContent(as, file);
      onChange(
        read_as === "file" || isLarge
          ? withoutText(pasted.plain && read_as !== "file" ? text : parsed)
          : { text, plain: pasted.plain },
      );
    });

  const head = (
    <Group gap={4} wrap="nowrap" justify="space-between">
      {heading}
      <FileButton
        resetRef={resetFile}
        multiple={as === "input" && wants !== "file"}
        onChange={(chosen) => {
          const [file, ...others] = [chosen ?? []].flat();
          if (file) open(file, others);
        }}
        inputProps={{ "aria-label": `File for ${label}` }}
      >
        {(props) => (
          <Button
            {...props}
            size="compact-xs"
            variant="subtle"
            flex="none"
            loading={opening.isPending}
            leftSection={<Upload size={13} />}
          >
            {takesMany ? "Add files" : "Choose a file"}
          </Button>
        )}
      </FileButton>
    </Group>
  );

  const canEdit = isSummary(value) && !holdsFile(value) && (takesMany || value.$summary.size <= MAX_INLINE_BYTES);
  const edit = () => opening.run(async () => onChange(pastedFrom(await expandSummaries(value), as)));
  if (pasted.held)
    return (
      <Stack gap={4} role="group" aria-label={label}>
        {head}
        {isFileList(value) ? (
          <ChosenFiles
            files={value}
            onChange={(left) => onChange(left.length > 0 ? withoutText(left) : { text: "" })}
          />
        ) : (
          <ValueView value={value} />
        )}
        <ErrorMessage>{opening.error}</ErrorMessage>
        <Group gap={0}>
          {canEdit && (
            <Button size="compact-xs" variant="subtle" onClick={edit}>
              Edit it
            </Button>
          )}
          <Button size="compact-xs" variant="subtle" color="gray" onClick={() => onChange({ text: "" })}>
            {holdsFile(value) ? "Remove the file" : takesMany ? "Remove them all" : "Remove it"}
          </Button>
        </Group>
      </Stack>
    );

  return (
    <Stack gap={4}>
      {head}
      <Textarea
        aria-label={label}
        placeholder={placeholder ?? PLACEHOLDERS[wants ?? "value"]}
        value={pasted.text}
        onChange={(event) => onChange({ text: event.target.value, plain: pasted.plain })}
        error={opening.error ?? error}
        autosize
        minRows={2}
        maxRows={7}
        spellCheck={false}
        styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: 12.5 } }}
      />
      <Group gap={4}>
        <Text size="xs" c="dimmed" role="status">
          {pasted.plain ? "Kept as plain text" : reading && `Read as ${describe(reading)}`}
        </Text>
        {rows && (
          <Button
            size="compact-xs"
            variant="subtle"
            aria-expanded={previewing}
            onClick={() => setPreviewing(!previewing)}
          >
            {previewing ? "Hide" : "Show"}
          </Button>
        )}
        {!typed && (pasted.plain || error || (reading && reading.read_as !== "text")) && (
          <Button
            size="compact-xs"
            variant="subtle"
            color="gray"
            onClick={() => onChange({ ...pasted, plain: !pasted.plain })}
          >
            {pasted.plain ? "Read it as data" : "Keep as plain text"}
          </Button>
        )}
      </Group>
      {rows && previewing && <ValueView value={rows} />}
    </Stack>
  );
}

type Interpretation = Pick<ParsedValue, "read_as" | "rows">;

function describe({ read_as, rows }: Interpretation): string {
  if (rows) return `a table of ${count(rows.length, "row")}`;
  return { text: "text", number: "a number", boolean: "true or false", json: "JSON", table: "a table", file: "a file" }[
    read_as
  ];
}

function interpret(value: unknown): Interpretation {
  if (isRows(value)) return { read_as: "table", rows: value };
  const simple = { string: "text", number: "number", bigint: "number", boolean: "boolean" } as const;
  return { read_as: simple[typeof value as keyof typeof simple] ?? "json", rows: null };
}

function useParsedValue(role: FieldRole, { text, plain, exact }: Pasted): { reading?: Interpretation; error?: string } {
  const content = plain || !text.trim() ? "" : text;
  const [debounced] = useDebouncedValue(content, TYPING_PAUSE_MS);
  const { data, error } = useQuery({
    queryKey: ["read", role, debounced],
    queryFn: () => (debounced ? parseContent(role, debounced) : null),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
  });
  const result = content ? { reading: data ?? undefined, error: error?.message } : {};

  // A prefilled value is sent back unchanged, even if its text would be parsed differently.
  return exact && result.reading?.value !== exact.value ? { reading: interpret(exact.value) } : result;
}
