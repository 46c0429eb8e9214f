import { Badge, Button, Group, Stack, Text } from "@mantine/core";
import type { Example } from "../../contract";
import { ExampleView } from "../../examples/ExampleView";

interface Props {
  guesses: Example[];
  /** The places of those that were confirmed or dismissed. */
  settled: number[];
  onSettle: (index: number, confirmed: Example | null) => void;
}

/** Edge cases that the model thought of. One becomes an example only when the user confirms it. */
export function Guesses({ guesses, settled, onSettle }: Props) {
  return guesses.map((guess, index) => {
    if (settled.includes(index)) return null;
    const name = guess.name || `Guess ${index + 1}`;
    return (
      <Stack key={index} className="guess" gap="xs" role="group" aria-label={name}>
        <Group justify="space-between" gap="xs">
          <Text size="sm" fw={600}>
            {name}
          </Text>
          <Badge color="yellow">The model's guess</Badge>
        </Group>
        <ExampleView example={guess} />
        <Text size="xs" c="dimmed">
          It counts only if you confirm it. You can correct it once it is among your examples.
        </Text>
        <Group gap={6}>
          <Button size="xs" variant="light" onClick={() => onSettle(index, guess)}>
            That is right, add it
          </Button>
          <Button size="xs" variant="subtle" color="gray" onClick={() => onSettle(index, null)}>
            Dismiss
          </Button>
        </Group>
      </Stack>
    );
  });
}
