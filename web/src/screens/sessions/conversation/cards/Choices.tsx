import { Button, Group } from "@mantine/core";

interface Props {
  choices: string[];
  picked?: string;
  disabled?: boolean;
  onPick: (choice: string) => void;
}

/** Shows the suggested answers to a question as buttons. */
export function Choices({ choices, picked, disabled, onPick }: Props) {
  if (choices.length === 0) return null;
  return (
    <Group gap={6}>
      {choices.map((choice) => (
        <Button
          key={choice}
          className="choice"
          size="compact-sm"
          fz={13}
          variant={choice === picked ? "light" : "default"}
          aria-pressed={picked === undefined ? undefined : choice === picked}
          disabled={disabled}
          onClick={() => onPick(choice)}
        >
          {choice}
        </Button>
      ))}
    </Group>
  );
}
