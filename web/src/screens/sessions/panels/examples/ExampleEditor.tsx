import { Badge, Button, CloseButton, Group, Paper, Stack, Text, TextInput } from "@mantine/core";
import { Plus } from "lucide-react";
import { exampleName } from "../../../../shared/examples/ExampleView";
import { Section } from "../../../../ui/Section";
import { blankField, blankLike, DEFAULT_NAMES, type ExampleForm, emptied, type Field, type FieldRole } from "./fields";
import { PasteBox } from "./PasteBox";

interface Part {
  title: string;
  noun: string;
  as: FieldRole;
  /** The default name of a new field. */
  stem: string;
  placeholder?: string;
  /** The label of the button that adds a field. */
  add?: string;
}

const INPUT: Part = {
  title: "Given this input",
  noun: "input",
  as: "input",
  stem: DEFAULT_NAMES.input,
  add: "Add an input",
};
const EXPECTED: Part = {
  title: "I expect this result",
  noun: "expected output",
  as: "expected",
  stem: DEFAULT_NAMES.expected,
  placeholder: "Paste what should come out",
  add: "Add an expected output",
};
const REPLIES: Omit<Part, "stem"> = {
  title: "In a test, use this reply instead of asking",
  noun: "pinned reply",
  as: "input",
  placeholder: 'What the model says; for a web request, such as {"json": {"id": 1}}',
  add: "Pin a reply",
};

export function ExampleEditor({ forms, onChange }: { forms: ExampleForm[]; onChange: (forms: ExampleForm[]) => void }) {
  const last = forms.at(-1);
  return (
    <Stack gap="xs">
      {forms.map((form, index) => (
        <Paper key={index} role="group" aria-label={`Example ${index + 1}`} withBorder p="sm" bg="var(--ground)">
          <Group gap="xs" mb={6}>
            <Text size="sm" fw={600} mr="auto">
              {exampleName(form.rest.name, index)}
            </Text>
            {form.rest.generated && <Badge color="yellow">Made-up sample</Badge>}
            {form.rest.skip && <Badge color="gray">Skipped</Badge>}
            {forms.length > 1 && (
              <CloseButton
                size="sm"
                aria-label={`Remove example ${index + 1}`}
                onClick={() => onChange(forms.toSpliced(index, 1))}
              />
            )}
          </Group>
          <ExampleFields form={form} onChange={(changed) => onChange(forms.with(index, changed))} />
        </Paper>
      ))}
      {last && <Add onClick={() => onChange([...forms, blankLike(last)])}>Add another example</Add>}
    </Stack>
  );
}

interface Props {
  form: ExampleForm;
  onChange: (form: ExampleForm) => void;
  /** The names under which a reply can be pinned. */
  pinnable?: string[];
  isChat?: boolean;
  /** Whether the workflow has a `fail` step. */
  mayFail?: boolean;
}

export function ExampleFields({ form, onChange, pinnable = [], isChat, mayFail }: Props) {
  const { earlier, replies } = form;
  const unpinned = pinnable.find((name) => !replies.some((reply) => reply.name === name));
  const setEarlier = (earlier: ExampleForm["earlier"]) => onChange({ ...form, earlier });
  return (
    <Stack gap="sm">
      {earlier.map((turn, index) => (
        <Fields
          key={index}
          part={{ ...INPUT, title: `Earlier message ${index + 1}`, noun: `earlier input ${index + 1}`, add: undefined }}
          fields={turn.input}
          onChange={(input) =>
            setEarlier(input.length > 0 ? earlier.with(index, { ...turn, input }) : earlier.toSpliced(index, 1))
          }
        />
      ))}
      {isChat && (
        <Add onClick={() => setEarlier([...earlier, { input: emptied(form.input), rest: {} }])}>
          Add an earlier message
        </Add>
      )}
      <Fields
        part={INPUT}
        fields={form.input}
        onChange={(input) => onChange({ ...form, input, rest: { ...form.rest, generated: false } })}
      />
      <Fields part={EXPECTED} fields={form.expected} onChange={(expected) => onChange({ ...form, expected })} />
      {(mayFail || form.rest.fails) && (
        <TextInput
          size="xs"
          label="Or I expect it to fail, saying"
          placeholder="The message, or a part of it"
          value={form.rest.fails ?? ""}
          onChange={(event) => onChange({ ...form, rest: { ...form.rest, fails: event.target.value || null } })}
        />
      )}
      {(unpinned || replies.length > 0) && (
        <Fields
          part={{ ...REPLIES, stem: unpinned ?? "step" }}
          fields={replies}
          onChange={(replies) => onChange({ ...form, replies })}
        />
      )}
    </Stack>
  );
}

function Fields({ part, fields, onChange }: { part: Part; fields: Field[]; onChange: (fields: Field[]) => void }) {
  const { title, noun, as, stem, placeholder, add } = part;
  return (
    <Section title={title}>
      {fields.map((field, index) => (
        <PasteBox
          key={index}
          as={as}
          label={`${noun} ${field.name}`}
          placeholder={placeholder}
          pasted={field}
          wants={field.wants}
          onChange={(pasted) => onChange(fields.with(index, { ...pasted, name: field.name, wants: field.wants }))}
          heading={
            <Group gap={2} wrap="nowrap">
              <TextInput
                size="xs"
                aria-label={`Name of ${noun} ${index + 1}`}
                leftSection="Name"
                leftSectionWidth={48}
                fz="xs"
                value={field.name}
                onChange={(event) => onChange(fields.with(index, { ...field, name: event.target.value }))}
              />
              <CloseButton
                size="sm"
                aria-label={`Remove ${noun} ${field.name}`}
                onClick={() => onChange(fields.toSpliced(index, 1))}
              />
            </Group>
          }
        />
      ))}
      {add && <Add onClick={() => onChange([...fields, blankField(stem, fields)])}>{add}</Add>}
    </Section>
  );
}

function Add({ onClick, children }: { onClick: () => void; children: string }) {
  return (
    <Button
      size="compact-xs"
      variant="subtle"
      color="gray"
      w="fit-content"
      leftSection={<Plus size={13} />}
      onClick={onClick}
    >
      {children}
    </Button>
  );
}
