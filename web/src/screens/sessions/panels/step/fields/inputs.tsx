import { NumberInput, Text, Textarea } from "@mantine/core";
import { type ReactNode, useRef, useState } from "react";
import { describePath } from "../../../../../shared/workflow/describe";
import { type FieldProps, useForm, useHasProblem } from "./context";
import { type Conversion, ValuePicker } from "./ValuePicker";

interface Props {
  path: string;
  text: string;
  onChange: (text: string) => void;
  /** A label for the value's type. */
  tag?: ReactNode;
  conversions?: Conversion[];
}

export function TextField({ path, text, onChange, tag, conversions = [] }: Props) {
  const templated = useForm().templated.includes(path.split(".")[0] ?? "");
  const box = useRef<HTMLTextAreaElement>(null);
  const typedIn = useRef(false);

  /** Replaces the whole text if it is a single value, and otherwise inserts at the caret. */
  function insert(expression: string) {
    const field = box.current;
    const whole = tag || /^\{\{[^{}]*\}\}$/.test(text);
    const [from, to] =
      field && typedIn.current ? [field.selectionStart, field.selectionEnd] : [text.length, text.length];
    onChange(whole ? `{{ ${expression} }}` : `${text.slice(0, from)}{{ ${expression} }}${text.slice(to)}`);
    field?.focus();
  }

  return (
    <Textarea
      ref={box}
      size="xs"
      autosize
      maxRows={14}
      spellCheck={false}
      aria-label={describePath(path)}
      classNames={{ input: text.includes("{{") ? "template-text" : undefined, section: "box-tools" }}
      error={useHasProblem(path)}
      value={text}
      onFocus={() => {
        typedIn.current = true;
      }}
      onChange={(event) => onChange(event.target.value)}
      rightSectionWidth={tag ? 74 : 28}
      rightSectionPointerEvents="all"
      rightSection={
        (templated || conversions.length > 0) && (
          <>
            <Text fz={10.5} c="dimmed">
              {tag}
            </Text>
            <ValuePicker path={path} onPick={templated ? insert : undefined} conversions={conversions} />
          </>
        )
      }
    />
  );
}

/** Parses a field's text. Digits that a number would not preserve, as in 007, stay text. */
function readValue(text: string, blank: null | ""): unknown {
  if (text === "true" || text === "false") return text === "true";
  const isNumber = /^-?(0|[1-9]\d*)(\.\d+)?$/.test(text) && text.replace(/\D/g, "").length <= 15;
  return isNumber ? Number(text) : text || blank;
}

/** Any single value. Numbers, true and false are read as such, unless they are kept as text. */
export function ValueField({ schema, path, value, onChange }: FieldProps) {
  const blank = schema.default === null ? null : "";
  const looksOtherwise = typeof value === "string" && readValue(value, "") !== value;
  const [typed, setTyped] = useState(""); // 1.50 must not turn into 1.5 under the caret
  const [asText, setAsText] = useState(looksOtherwise);
  const text = readValue(typed, blank) === value ? typed : String(value ?? "");

  function cast(toText: boolean) {
    setAsText(toText);
    onChange(toText ? text : readValue(text, blank));
  }
  const isScalar = typeof value === "number" || typeof value === "boolean";
  return (
    <TextField
      path={path}
      text={text}
      tag={isScalar ? (typeof value === "number" ? "number" : "yes/no") : looksOtherwise && "text"}
      onChange={(changed) => {
        setTyped(changed);
        onChange(asText ? changed : readValue(changed, blank));
      }}
      conversions={[
        ...(isScalar ? [{ label: "Keep it as text", act: () => cast(true) }] : []),
        ...(looksOtherwise ? [{ label: `Read it as ${text}, not as text`, act: () => cast(false) }] : []),
        { label: "Make it a list", act: () => onChange(text ? [value] : []) },
        { label: "Make it named values", act: () => onChange(text ? { name: value } : {}) },
      ]}
    />
  );
}

export function NumberField({ path, value, onChange }: FieldProps) {
  const [typed, setTyped] = useState<string | number>("");
  const read = (given: string | number) => (given === "" || Number.isNaN(Number(given)) ? null : Number(given));
  return (
    <NumberInput
      size="xs"
      aria-label={describePath(path)}
      error={useHasProblem(path)}
      value={read(typed) === value ? typed : ((value as number | null) ?? "")}
      onChange={(changed) => {
        setTyped(changed);
        onChange(read(changed));
      }}
    />
  );
}
