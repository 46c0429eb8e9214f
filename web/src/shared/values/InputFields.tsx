// Fields for a workflow's inputs. They make no API requests, because a public form's visitor has no account.
import {
  Button,
  Checkbox,
  FileButton,
  Group,
  Input as MantineInput,
  NativeSelect,
  Stack,
  Text,
  Textarea,
  TextInput,
} from "@mantine/core";
import { Paperclip } from "lucide-react";
import { useRef } from "react";
import { useAction } from "../../api/query";
import type { Input } from "../../contract";
import type { JsonObject } from "../../types";
import { humanise } from "../../ui/format";
import { ErrorMessage } from "../../ui/States";
import { ChosenFiles, filesOf } from "./ChosenFiles";
import { fileFrom, isFile } from "./files";

type Inputs = Record<string, Input>;

/** Converts the fields' values to inputs. A pasted table is sent as a file, which the server parses into rows. */
export function inputsToSend(inputs: Inputs, values: JsonObject): JsonObject {
  const sent = Object.entries(inputs).map(([name, input]): [string, unknown] => {
    const value = values[name];
    if (input.type === "boolean") return [name, value ?? input.default ?? false];
    const isTable = input.type === "list" && typeof value === "string" && /^\s*[^\s[]/.test(value);
    return [name, isTable ? { name: `${name}.csv`, $text: value } : value];
  });
  return Object.fromEntries(sent.filter(([, value]) => value != null && value !== ""));
}

interface Props {
  inputs: Inputs;
  values: JsonObject;
  onChange: (name: string, value: unknown) => void;
}

export function InputFields({ inputs, values, onChange }: Props) {
  return Object.entries(inputs).map(([name, input]) => (
    <InputField key={name} name={name} input={input} value={values[name]} set={(to) => onChange(name, to)} />
  ));
}

function InputField({
  name,
  input,
  value,
  set,
}: {
  name: string;
  input: Input;
  value: unknown;
  set: (to: unknown) => void;
}) {
  const opening = useAction();
  const about = { label: humanise(name) + (input.required ? "" : " (optional)"), description: input.description };
  if (input.type === "boolean") {
    const checked = Boolean(value ?? input.default);
    return <Checkbox {...about} checked={checked} onChange={() => set(!checked)} />;
  }
  if (input.type === "files") {
    return (
      <MantineInput.Wrapper {...about} labelElement="div" role="group" aria-label={about.label}>
        <FilesField name={name} value={value} set={set} />
      </MantineInput.Wrapper>
    );
  }
  const box = {
    ...about,
    value: isFile(value) ? value.name : asText(value),
    placeholder: asText(input.default),
    onChange: (event: { target: { value: string } }) => set(event.target.value),
  };
  if (input.options.length > 0) {
    const none = {
      value: "",
      label: input.required ? "Choose one" : box.placeholder ? `${box.placeholder} (the default)` : "None",
    };
    return (
      <NativeSelect
        {...about}
        data={[none, ...new Set(input.options.filter(Boolean))]}
        value={box.value}
        onChange={box.onChange}
      />
    );
  }
  if (input.type === "number") return <TextInput {...box} inputMode="decimal" />;
  return (
    <Stack gap={4}>
      {isFile(value) ? (
        <TextInput {...box} readOnly variant="filled" leftSection={<Paperclip size={15} />} />
      ) : (
        <Textarea {...box} rows={4} resize="vertical" />
      )}
      <Group gap="xs">
        {isFile(value) ? (
          <Button size="compact-xs" variant="subtle" onClick={() => set(undefined)}>
            Remove the file
          </Button>
        ) : (
          <FileButton
            onChange={(file) => file && opening.run(() => fileFrom(file).then(set))}
            inputProps={{ "aria-label": `File for ${name}` }}
          >
            {(props) => (
              <Button {...props} size="compact-xs" variant="subtle">
                Choose a file instead
              </Button>
            )}
          </FileButton>
        )}
        {input.type === "list" && !isFile(value) && (
          <Text size="xs" c="dimmed">
            A table with a heading row, or a JSON list
          </Text>
        )}
      </Group>
      <ErrorMessage>{opening.error}</ErrorMessage>
    </Stack>
  );
}

interface FilesProps {
  name: string;
  value: unknown;
  set: (to: unknown) => void;
  /** Takes one file, which a new one replaces. */
  single?: boolean;
  label?: string;
}

export function FilesField({ name, value, set, single, label }: FilesProps) {
  const opening = useAction();
  const reset = useRef<() => void>(null);
  const files = filesOf(value);
  const add = (chosen: File[]) =>
    opening.run(async () => {
      reset.current?.(); // so that a removed file can be chosen again
      const opened = await Promise.all(chosen.map(fileFrom));
      set(single ? opened[0] : [...files, ...opened]);
    });
  return (
    <Stack gap={4} mt={4}>
      <ChosenFiles files={files} onChange={(left) => set(left.length > 0 ? left : undefined)} />
      <FileButton
        multiple={!single}
        resetRef={reset}
        onChange={(chosen) => chosen && [chosen].flat().length > 0 && add([chosen].flat())}
        inputProps={{ "aria-label": `Files for ${name}` }}
      >
        {(props) => (
          <Button {...props} size="xs" variant="default" w="fit-content" loading={opening.isPending}>
            {label ?? (files.length > 0 ? "Add more files" : "Choose files")}
          </Button>
        )}
      </FileButton>
      <ErrorMessage>{opening.error}</ErrorMessage>
    </Stack>
  );
}

const asText = (value: unknown) => (value == null ? "" : typeof value === "string" ? value : JSON.stringify(value));
