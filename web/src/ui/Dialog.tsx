import { Button, Group, Modal, Stack } from "@mantine/core";
import type { ReactNode, SyntheticEvent } from "react";
import { useAction } from "../api/query";
import { useRestoreFocus } from "./keyboard";
import { ErrorMessage } from "./States";

/**
 * A modal that is open while rendered. Mantine's scroll lock is off, because the content policy refuses its style
 * element.
 */
export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  useRestoreFocus();
  return (
    <Modal
      opened
      title={title}
      onClose={onClose}
      // Otherwise Escape also closes the panel behind, and Delete removes the open step. The focus trap needs Tab.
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
  /** The dialog closes when this succeeds, and shows the error if it fails. */
  work: () => unknown;
  onClose: () => void;
  children: ReactNode;
}

/** A dialog that asks the user to confirm an action. */
export function Confirm({ title, label, danger, work, onClose, children }: Props) {
  const mutation = useAction();

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    mutation.run(async () => {
      await work();
      onClose();
    });
  }

  return (
    <Dialog title={title} onClose={onClose}>
      <form onSubmit={submit}>
        <Stack>
          {children}
          <ErrorMessage>{mutation.error}</ErrorMessage>
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={onClose}>
              Go back
            </Button>
            <Button type="submit" color={danger ? "red" : undefined} loading={mutation.isPending}>
              {label}
            </Button>
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
