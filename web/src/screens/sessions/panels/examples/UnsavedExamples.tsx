import { Button, Group, Stack, Text } from "@mantine/core";
import { type Op, useCanEdit, useSaving } from "../../../../shared/session/edits";
import { ErrorMessage } from "../../../../ui/States";
import { ExampleEditor } from "./ExampleEditor";
import { type ExampleForm, examplesFrom } from "./fields";

interface Props {
  forms: ExampleForm[];
  /** The revision that the examples were copied from. */
  revision: number;
  onChange: (forms: ExampleForm[]) => void;
  onDone: () => void;
}

/** Offers to save test data from a form that was closed by a change to the draft. */
export function UnsavedExamples({ forms, revision, onChange, onDone }: Props) {
  const canEdit = useCanEdit();
  const { save, error, inConflict } = useSaving();
  const ops = async (): Promise<Op[]> => [{ op: "update", fields: { examples: await examplesFrom(forms) } }];
  return (
    <Stack gap="sm">
      <Text size="sm">The draft changed while you typed this. Saving adds your changes to its examples.</Text>
      <ExampleEditor forms={forms} onChange={onChange} />
      <ErrorMessage>{error}</ErrorMessage>
      <Group gap="xs">
        <Button size="xs" disabled={!canEdit} onClick={() => save(revision, ops, onDone)}>
          {inConflict ? "Save mine anyway" : "Save the test data"}
        </Button>
        <Button size="xs" variant="default" onClick={onDone}>
          Discard
        </Button>
      </Group>
    </Stack>
  );
}
