import { ActionIcon, Button, Divider, Group, Tooltip } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { FileClock, FlaskConical, type LucideIcon, Network, Plus, Redo2, StickyNote, Undo2 } from "lucide-react";
import { EditRefusedError, reportFailure, submitEdit, useCanEdit } from "../../../shared/session/edits";
import { useSession } from "../../../shared/session/store";
import { EMPTY_STACK, saveUndoStack, type UndoStack, undoKey } from "../../../shared/session/undoStack";
import { openPanel, useView } from "../../../shared/session/view";
import type { Step } from "../../../types";
import { useStoredState } from "../../../ui/storage";
import { addNote, duplicateStep, removeStep, useDraftStep } from "../editing/commands";
import { Palette } from "../editing/Palette";

/** Whether the focus is on the selected step or its panel. A key pressed anywhere else must not delete the step. */
const isOnTheStep = ({ target, repeat }: KeyboardEvent) =>
  !repeat && (target as HTMLElement).matches(".side-panel, .step[data-selected] > button");

/** The canvas toolbar and its keyboard shortcuts. `onTidy` is undefined while the layout is automatic. */
export function Toolbar({ onTidy }: { onTidy?: () => void }) {
  const canEdit = useCanEdit();
  const selected = useDraftStep(useView((view) => (view.panel === "step" ? view.step : null)));
  const { undo, redo } = useUndo();
  const toSelected = (act: (step: Step) => Promise<void>) => () => selected && canEdit && reportFailure(act(selected));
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
      <Tool icon={StickyNote} label="Add a note" onClick={canEdit ? () => reportFailure(addNote()) : undefined} />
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

/** Undoes one of this tab's revisions by restoring the one before it. Each function is undefined when unavailable. */
function useUndo() {
  const id = useSession((state) => state.id);
  const [stack] = useStoredState(undoKey(id), EMPTY_STACK);
  const canEdit = useCanEdit();

  function step(from: keyof UndoStack, to: keyof UndoStack) {
    const base = stack[from].at(-1);
    if (base === undefined || !canEdit) return undefined;
    const move = (made?: number) =>
      saveUndoStack(id, { ...stack, [from]: stack[from].slice(0, -1), [to]: made ? [...stack[to], made] : stack[to] });
    const skipIfRefused = (error: unknown) => {
      if (error instanceof EditRefusedError) move(); // drop the entry, or it would block earlier ones
      throw error;
    };
    return () => reportFailure(submitEdit({ kind: "restore", revision: base - 1, base }).then(move, skipIfRefused));
  }
  return { undo: step("past", "future"), redo: step("future", "past") };
}
