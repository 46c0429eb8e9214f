import { Badge, Button, CloseButton, Group, Paper, Stack, Text, TextInput } from "@mantine/core";
import { Plus } from "lucide-react";
import { Section } from "../ui/Section";
import { EarlierTurns } from "./ExampleView";
import { blankField, blankLike, type ExampleForm, type Field, type Role } from "./fields";
import { PasteBox } from "./PasteBox";

const WORDS: Record<Role, { title: string; noun: string; placeholder?: string }> = {
  input: { title: "Given this input", noun: "input" },
  expected: { title: "I expect this result", noun: "expected output", placeholder: "Paste what should come out" },
};

export function ExampleEditor({ forms, onChange }: { forms: ExampleForm[]; onChange: (forms: ExampleForm[]) => void }) {
  const last = forms.at(-1);
  return (
    <Stack gap="xs">
      {forms.map((form, index) => (
        <Paper key={index} role="group" aria-label={`Example ${index + 1}`} withBorder p="sm" bg="var(--ground)">
          <Group gap="xs" mb={6}>
            <Text size="sm" fw={600} mr="auto">
              {form.rest.name || `Example ${index + 1}`}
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

export function ExampleFields({ form, onChange }: { form: ExampleForm; onChange: (form: ExampleForm) => void }) {
  return (
    <Stack gap="sm">
      <EarlierTurns turns={form.rest.earlier} />
      {(["input", "expected"] as const).map((role) => (
        <Fields
          key={role}
          as={role}
          fields={form[role]}
          onChange={(fields) => {
            const rest = role === "input" ? { ...form.rest, generated: false } : form.rest;
            onChange({ ...form, [role]: fields, rest });
          }}
        />
      ))}
    </Stack>
  );
}

function Fields({ as, fields, onChange }: { as: Role; fields: Field[]; onChange: (fields: Field[]) => void }) {
  const { title, noun, placeholder } = WORDS[as];
  return (
    <Section title={title}>
      {fields.map((field, index) => (
        <PasteBox
          key={index}
          as={as}
          label={`${noun} ${field.name}`}
          placeholder={placeholder}
          pasted={field}
          wantsFile={field.wantsFile}
          onChange={(pasted) =>
            onChange(fields.with(index, { ...pasted, name: field.name, wantsFile: field.wantsFile }))
          }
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
      <Add onClick={() => onChange([...fields, blankField(as, fields)])}>{`Add an ${noun}`}</Add>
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
