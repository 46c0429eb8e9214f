import { Button, Group, Text } from "@mantine/core";

interface Props {
  stage: "untouched" | "changed" | "saved";
  saving: boolean;
  onSave: () => void;
}

/** Says when changes are unsaved, because a switch looks as if it takes effect at once. */
export function SaveRow({ stage, saving, onSave }: Props) {
  return (
    <Group>
      <Button variant={stage === "changed" ? "filled" : "default"} loading={saving} onClick={onSave}>
        Save
      </Button>
      <Text size="sm" c={stage === "saved" ? "var(--good)" : "var(--warn)"} role="status">
        {{ untouched: "", changed: "Not saved yet", saved: "Saved" }[stage]}
      </Text>
    </Group>
  );
}
