import { Modal } from "@mantine/core";
import type { ReactNode } from "react";

/** Open while it is rendered. The library's scroll lock adds a style element that the security policy would refuse. */
export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  return (
    <Modal
      opened
      title={title}
      onClose={onClose}
      size="lg"
      radius={12}
      lockScroll={false}
      closeOnClickOutside={false}
      closeButtonProps={{ "aria-label": "Close" }}
      styles={{ title: { fontWeight: 650 } }}
    >
      {children}
    </Modal>
  );
}
