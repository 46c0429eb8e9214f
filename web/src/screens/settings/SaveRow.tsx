import { Button, Group, Text } from "@mantine/core";

interface Props {
  stage: "untouched" | "changed" | "saved";
  working: boolean;
  onSave: () => void;
}

/** A switch looks as if it acted at once, so this says when it has not. */
export function SaveRow({ stage, working, onSave }: Props) {
  return (
    <Group>
      <Button variant={stage === "changed" ? "filled" : "default"} loading={working} onClick={onSave}>
        Save
      </Button>
      <Text size="sm" c={stage === "saved" ? "var(--good)" : "var(--warn)"} role="status">
        {{ untouched: "", changed: "Not saved yet", saved: "Saved" }[stage]}
      </Text>
    </Group>
  );
}
