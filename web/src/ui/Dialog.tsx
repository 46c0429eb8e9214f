import { Modal } from "@mantine/core";
import type { ReactNode } from "react";
import { useFocusBack } from "./focus";

/** Open while it is rendered. The library's scroll lock adds a style element that the security policy would refuse. */
export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  useFocusBack();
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
