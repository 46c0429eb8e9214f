import { Alert, Button, Group, Stack } from "@mantine/core";
import { MessageSquare, Replace } from "lucide-react";
import type { PlaceholderStep } from "../../../../contract";
import { RequireRole } from "../../../../shared/auth/user";
import { useCanEdit } from "../../../../shared/session/edits";
import { isObject } from "../../../../shared/values/json";
import { Collapsible } from "../../../../ui/Collapsible";
import { Section } from "../../../../ui/Section";
import { askToReplace } from "../../conversation/focus";
import { Palette } from "../../editing/Palette";

/** Shows why a step cannot run here, how to replace it, and its original settings. */
export function Placeholder({ step }: { step: PlaceholderStep }) {
  const canEdit = useCanEdit();
  const settings = Object.entries(step.settings);
  const own = settings.filter(([name]) => !DISPLAY_SETTINGS.test(name));
  return (
    <>
      <Alert color="yellow" p="sm" title={`This cannot run here: ${step.was}`} role="note">
        <Stack gap="xs">
          <span className="prose">{step.reason}</span>
          <span>
            A run fails when it gets here, and the workflow cannot be published, until it is replaced or deleted.
          </span>
          <RequireRole from="builder">
            <Group gap="xs">
              <Button size="xs" leftSection={<MessageSquare size={14} />} onClick={() => askToReplace(step.id)}>
                Replace by chat
              </Button>
              <Palette place={{ instead: step }}>
                <Button size="xs" variant="default" leftSection={<Replace size={14} />} disabled={!canEdit}>
                  Replace by hand
                </Button>
              </Palette>
            </Group>
          </RequireRole>
        </Stack>
      </Alert>
      <Outline title="It is given" entries={Object.entries(step.reads)} />
      {step.outputs.length > 0 && (
        <Section title="Later steps read from it">
          {step.outputs.map((name) => `${step.id}.${name}`).join(", ")}
        </Section>
      )}
      {step.ways.length > 0 && <Section title="Its ways out">{step.ways.join(", ")}</Section>}
      <Outline title="Its settings, as they were" entries={own} />
      {own.length < settings.length && (
        <Collapsible label="All that was kept">
          <Entries entries={settings} />
        </Collapsible>
      )}
    </>
  );
}

/** Matches imported settings that only describe how the other program displayed the step. */
const DISPLAY_SETTINGS = /schemas?$|icon|^(selected|width|height|title|params|is_?in_?\w+)$/i;

type Entry = [name: string, value: unknown];

const hasContent = ([, value]: Entry) =>
  value !== null && value !== "" && (typeof value !== "object" || Object.keys(value).length > 0);

function Outline({ title, entries }: { title: string; entries: Entry[] }) {
  if (!entries.some(hasContent)) return null;
  return (
    <Section title={title}>
      <Entries entries={entries} />
    </Section>
  );
}

function Entries({ entries }: { entries: Entry[] }) {
  return (
    <dl className="outline">
      {entries.filter(hasContent).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <Value value={value} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Value({ value }: { value: unknown }) {
  if (isObject(value)) return <Entries entries={Object.entries(value)} />;
  if (!Array.isArray(value)) return String(value).includes("\n") ? <pre>{String(value)}</pre> : String(value);
  if (value.every((item) => typeof item !== "object")) return value.join(", ");
  return <Entries entries={value.map((item, index) => [String(index + 1), item])} />;
}
