import { Button, Group } from "@mantine/core";

interface Props {
  /** The cursor of the current page. It is "" for the newest page. */
  at: string;
  next: string | number | null;
  onGo: (before: string) => void;
}

export function Pager({ at, next, onGo }: Props) {
  return (
    <Group justify="center" gap="xs">
      {at && (
        <Button variant="default" onClick={() => onGo("")}>
          Newest
        </Button>
      )}
      {next && (
        <Button variant="default" onClick={() => onGo(String(next))}>
          Older
        </Button>
      )}
    </Group>
  );
}
