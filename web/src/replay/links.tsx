import { ActionIcon, Button } from "@mantine/core";
import { History } from "lucide-react";
import { Link } from "wouter";
import { useSession } from "../session/store";

export function LookBack() {
  const id = useSession((state) => state.id);
  const label = "Look back";
  return (
    <ActionIcon
      component={Link}
      href={`/sessions/${id}/past`}
      variant="subtle"
      color="gray"
      size="lg"
      title={label}
      aria-label={label}
    >
      <History size={17} />
    </ActionIcon>
  );
}

export function OpenRecording() {
  return (
    <Button
      component={Link}
      href="/recording"
      variant="subtle"
      color="gray"
      mx="auto"
      leftSection={<History size={16} />}
    >
      Open a recording
    </Button>
  );
}
