import { Menu, Portal } from "@mantine/core";
import { attempt } from "../editing/change";

export interface WireChoice {
  x: number;
  y: number;
  title: string;
  options: { label: string; act: () => Promise<unknown> }[];
}

/** A question about a wire, at the pointer. */
export function WireMenu({ choice: { x, y, title, options }, onClose }: { choice: WireChoice; onClose: () => void }) {
  return (
    <Portal>
      <Menu opened onClose={onClose} position="bottom-start" shadow="md" clickOutsideEvents={["pointerdown"]}>
        <Menu.Target>
          <div style={{ position: "fixed", left: x, top: y, width: 1, height: 1 }} />
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Label>{title}</Menu.Label>
          {options.map(({ label, act }) => (
            <Menu.Item key={label} onClick={() => attempt(act())}>
              {label}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
    </Portal>
  );
}
