import { Button, Group, Modal, Stack } from "@mantine/core";
import type { ReactNode, SyntheticEvent } from "react";
import { useAction } from "../api/query";
import { useRestoreFocus } from "./keyboard";
import { ErrorMessage } from "./States";

/** Open while it is rendered. The library's scroll lock adds a style element that the security policy would refuse. */
export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  useRestoreFocus();
  return (
    <Modal
      opened
      title={title}
      onClose={onClose}
      // Else Escape also closes the panel behind it, and Delete removes the open step. The focus trap needs Tab.
      onKeyDown={(event) => event.key !== "Tab" && event.stopPropagation()}
      size={660}
      radius={12}
      lockScroll={false}
      closeOnClickOutside={false}
      closeButtonProps={{ "aria-label": "Close" }}
      overlayProps={{ backgroundOpacity: 0.4, blur: 2 }}
      styles={{ title: { fontWeight: 650 } }}
    >
      {children}
    </Modal>
  );
}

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
  const task = useAction();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    task.run(async () => {
      await work();
      onClose();
    });
  }

  return (
    <Dialog title={title} onClose={onClose}>
      <form onSubmit={submit}>
        <Stack>
          {children}
          <ErrorMessage>{task.error}</ErrorMessage>
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={onClose}>
              Go back
            </Button>
            <Button type="submit" color={danger ? "red" : undefined} loading={task.isPending}>
              {label}
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
