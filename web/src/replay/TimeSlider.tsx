import { ActionIcon, Group, Slider, Text } from "@mantine/core";
import { ChevronLeft, ChevronRight } from "lucide-react";

interface Props {
  turn: number;
  /** It lags behind `turn` while that is fetched. */
  shown: number;
  last: number;
  marked?: number;
  onTurn: (turn: number) => void;
}

export function TimeSlider({ turn, shown, last, marked, onTurn }: Props) {
  return (
    <Group gap="xs" wrap="nowrap" flex="1 1 320px">
      <ActionIcon variant="default" aria-label="Earlier" disabled={turn === 0} onClick={() => onTurn(turn - 1)}>
        <ChevronLeft size={16} />
      </ActionIcon>
      <ActionIcon variant="default" aria-label="Later" disabled={turn === last} onClick={() => onTurn(turn + 1)}>
        <ChevronRight size={16} />
      </ActionIcon>
      <Slider
        flex={1}
        min={0}
        max={Math.max(last, 1)}
        disabled={last === 0}
        value={turn}
        onChange={onTurn}
        label={null}
        thumbLabel="Turn"
        marks={marked === undefined ? [] : [{ value: marked }]}
      />
      <Text size="sm" fw={500} className="turn-count" role="status">
        {shown === 0 ? "The start" : `Turn ${shown} of ${last}`}
      </Text>
    </Group>
  );
}
