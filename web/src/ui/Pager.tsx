import { Button, Group } from "@mantine/core";

interface Props {
  /** Where this page and the next, older one begin. The newest page begins at "". */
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
