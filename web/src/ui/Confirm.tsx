import { Button, Group, Stack } from "@mantine/core";
import type { ReactNode, SyntheticEvent } from "react";
import { useTask } from "../api/hooks";
import { Dialog } from "./Dialog";
import { Problem } from "./States";

interface Props {
  title: string;
  label: string;
  danger?: boolean;
  /** The dialog closes once this is done, and shows why if it fails. */
  work: () => unknown;
  onClose: () => void;
  children: ReactNode;
}

/** A dialog that ends in one deed. */
export function Confirm({ title, label, danger, work, onClose, children }: Props) {
  const task = useTask();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    task.start(async () => {
      await work();
      onClose();
    });
  }

  return (
    <Dialog title={title} onClose={onClose}>
      <form onSubmit={submit}>
        <Stack>
          {children}
          <Problem>{task.error}</Problem>
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={onClose}>
              Go back
            </Button>
            <Button type="submit" color={danger ? "red" : undefined} loading={task.working}>
              {label}
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
