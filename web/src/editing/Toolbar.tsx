import { ActionIcon, Button, Divider, Group, Tooltip } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { FileClock, FlaskConical, type LucideIcon, Network, Plus, Redo2, StickyNote, Undo2 } from "lucide-react";
import { openPanel, useView } from "../builder/view";
import type { Step } from "../types";
import { attempt, useCanEdit } from "./change";
import { addNote, duplicateStep, removeStep, useBuiltStep } from "./gestures";
import { Palette } from "./Palette";
import { useUndo } from "./undo";

/** Where choosing a step leaves the focus. Anywhere else, as after a button or a dialog, the key was not meant for it. */
const isOnTheStep = ({ target, repeat }: KeyboardEvent) =>
  !repeat && (target as HTMLElement).matches(".side-panel, .step[data-selected] > button");

/** The canvas's tools and their keys. `onTidy` is absent while the layout is automatic. */
export function Toolbar({ onTidy }: { onTidy?: () => void }) {
  const canEdit = useCanEdit();
  const selected = useBuiltStep(useView((view) => (view.panel === "step" ? view.step : null)));
  const { undo, redo } = useUndo();
  const toSelected = (act: (step: Step) => Promise<void>) => () => selected && canEdit && attempt(act(selected));
  const remove = (event: KeyboardEvent) => isOnTheStep(event) && toSelected(removeStep)();

  useHotkeys([
    ["mod+Z", () => undo?.()],
    ["mod+shift+Z", () => redo?.()],
    ["mod+Y", () => redo?.()],
    ["mod+D", toSelected(duplicateStep), { preventDefault: selected !== undefined }],
    ["Delete", remove, { preventDefault: false }],
    ["Backspace", remove, { preventDefault: false }],
  ]);

  return (
    <Group className="surface" gap={2} p={4} wrap="nowrap" w="fit-content" role="toolbar" aria-label="Canvas tools">
      <Palette place={{ after: selected }}>
        <Button size="compact-sm" h={28} fz={13} variant="light" disabled={!canEdit} leftSection={<Plus size={14} />}>
          Add a step
        </Button>
      </Palette>
      <Tool icon={StickyNote} label="Add a note" onClick={canEdit ? () => attempt(addNote()) : undefined} />
      <Tool icon={Undo2} label="Undo" keys="Ctrl+Z" onClick={undo} />
      <Tool icon={Redo2} label="Redo the edit" keys="Ctrl+Shift+Z" onClick={redo} />
      <Tool icon={Network} label="Tidy up" onClick={onTidy} />
      <Divider orientation="vertical" m={3} />
      <Tool icon={FlaskConical} label="Examples" onClick={() => openPanel("examples")} />
      <Tool icon={FileClock} label="History" onClick={() => openPanel("history")} />
    </Group>
  );
}

function Tool({
  icon: Icon,
  label,
  keys,
  onClick,
}: {
  icon: LucideIcon;
  label: string;
  keys?: string;
  onClick?: () => void;
}) {
  return (
    <Tooltip label={keys ? `${label} (${keys})` : label} openDelay={300} fz="xs">
      <ActionIcon
        className="tool"
        variant="subtle"
        color="gray"
        aria-label={label}
        disabled={!onClick}
        onClick={onClick}
      >
        <Icon size={16} />
      </ActionIcon>
    </Tooltip>
  );
}
