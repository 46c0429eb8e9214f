import { Menu, Portal } from "@mantine/core";
import { useState } from "react";
import { attempt } from "../editing/change";
import type { Place } from "../editing/gestures";
import { Palette } from "../editing/Palette";

export interface WireChoice {
  x: number;
  y: number;
  title: string;
  /** Each does something, or names a place to add a step. */
  options: { label: string; act?: () => Promise<unknown>; place?: Place }[];
}

/** A question about a wire, at the pointer. */
export function WireMenu({ choice, onClose }: { choice: WireChoice; onClose: () => void }) {
  const { x, y, title, options } = choice;
  const [place, setPlace] = useState<Place>();
  const point = <div style={{ position: "fixed", left: x, top: y, width: 1, height: 1 }} />;
  if (place) {
    return (
      <Portal>
        <Palette place={place} onClose={onClose}>
          {point}
        </Palette>
      </Portal>
    );
  }
  return (
    <Portal>
      <Menu opened onClose={onClose} position="bottom-start" shadow="md" clickOutsideEvents={["pointerdown"]}>
        <Menu.Target>{point}</Menu.Target>
        <Menu.Dropdown>
          <Menu.Label>{title}</Menu.Label>
          {options.map(({ label, act, place }) => (
            <Menu.Item key={label} closeMenuOnClick={!place} onClick={() => (act ? attempt(act()) : setPlace(place))}>
              {label}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
    </Portal>
  );
}
