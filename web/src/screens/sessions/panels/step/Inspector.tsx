import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import { getHotkeyHandler } from "@mantine/hooks";
import { type ReactNode, useEffect, useRef } from "react";
import { post } from "../../../../api/http";
import type { CanvasFrame, EditCheck, ScopeValues } from "../../../../contract";
import { editDraft, type Op, useCanEdit, workflowPath } from "../../../../shared/session/edits";
import { useSession } from "../../../../shared/session/store";
import { selectStep, useView } from "../../../../shared/session/view";
import { isEqual } from "../../../../shared/values/json";
import type { JsonObject } from "../../../../types";
import { ErrorMessage } from "../../../../ui/States";
import { copyPosition } from "../../canvas/positions";
import { FixButton } from "../../editing/FixButton";
import type { Definitions } from "../../editing/schema";
import { useLiveProblems, useUnsavedFields, useValidation } from "../../editing/unsaved";
import { FormContext } from "./fields/context";
import { useTestRun } from "./LastRun";
import "../../editing/editing.css";
import { useAction } from "../../../../api/query";

export interface Editing {
  /** The saved settings, overlaid with the unsaved ones. */
  value: JsonObject;
  onChange: (value: unknown) => void;
  checked?: EditCheck;
  /** Identifies the step and its unsaved settings in requests. */
  unsaved: { revision: number; ops: Op[]; step: string };
}

interface Props {
  /** The id of the node on the canvas. */
  id: string;
  /** Null when editing the workflow's own settings. */
  step: string | null;
  saved: JsonObject;
  definitions: Definitions;
  templated?: string[];
  children: (editing: Editing) => ReactNode;
}

/** Holds unsaved settings, validates them as they change, and saves them as one edit. */
export function Inspector({ id, step, saved, definitions, templated = [], children }: Props) {
  const canvas = useSession((state) => state.canvas) as CanvasFrame;
  const { fields, base, set, discard, settle } = useUnsavedFields(id, saved, canvas.revision);
  const value = { ...saved, ...fields };
  const dirty = Object.keys(fields).length > 0;
  const ops: Op[] = dirty ? [{ op: "update", step, fields }] : [];
  const unsaved = { revision: base, ops, step: String(value.id ?? id) };
  const checked = useValidation(canvas.revision, base, ops);
  const conflict = dirty ? checked?.conflict : undefined;
  const form = useRef<HTMLDivElement>(null);
  const runId = useTestRun().runId;
  const canEdit = useCanEdit();
  const mutation = useAction();

  const live = dirty ? checked?.problems : undefined;
  useEffect(() => {
    const problems = live?.map((fault) => (fault.step === unsaved.step ? { ...fault, step } : fault));
    useLiveProblems.setState({ problems });
    return () => useLiveProblems.setState({ problems: undefined });
  }, [live, unsaved.step, step]);
  const problems = (live ?? canvas.problems).filter((fault) => step && [step, unsaved.step].includes(fault.step ?? ""));

  function save() {
    if (!dirty || !canEdit) return;
    mutation.run(async () => {
      await editDraft(base, ops, conflict ? canvas.revision : undefined);
      settle(fields);
      if (!step || unsaved.step === step) return;
      copyPosition(step, unsaved.step);
      if (useView.getState().step === step) selectStep(unsaved.step);
    });
  }
  const saveByKey = () => !conflict && save();

  /** Moves the focus to the form first, because the clicked button is about to disappear. */
  const keepingFocus = (act: () => void) => () => {
    form.current?.focus({ preventScroll: true });
    act();
  };

  function onChange(changed: unknown) {
    for (const [name, each] of Object.entries(changed as JsonObject)) if (!isEqual(each, value[name])) set(name, each);
  }

  const readable = async (field: string) =>
    (await post<ScopeValues>(`${workflowPath()}/scope`, { ...unsaved, field, run_id: runId })).values;

  return (
    <FormContext value={{ definitions, problems, templated, readable }}>
      <Stack
        gap="sm"
        ref={form}
        tabIndex={-1}
        className="inspector"
        onKeyDown={getHotkeyHandler([
          ["mod+S", saveByKey],
          ["mod+Enter", saveByKey],
        ])}
      >
        {children({ value, onChange, checked, unsaved })}
        {(dirty || problems.length > 0) && (
          <Stack gap={6} className="save-bar">
            {problems.slice(0, 3).map((fault, index) => (
              <ErrorMessage key={index}>{fault.message}</ErrorMessage>
            ))}
            <ErrorMessage>{dirty && (checked?.refusal ?? mutation.error)}</ErrorMessage>
            {conflict && (
              <Alert color="yellow" p="xs">
                Changed elsewhere since you began to type. {conflict} Saving puts yours in its place; discarding shows
                it.
              </Alert>
            )}
            {dirty ? (
              <Group gap="xs">
                <Button
                  size="xs"
                  loading={mutation.isPending}
                  disabled={!canEdit && !mutation.isPending}
                  onClick={keepingFocus(save)}
                >
                  {conflict ? "Save mine anyway" : "Save"}
                </Button>
                <Button size="xs" variant="default" onClick={keepingFocus(discard)}>
                  Discard
                </Button>
                <Text size="xs" c="dimmed" ml="auto">
                  Not saved yet
                </Text>
              </Group>
            ) : (
              <FixButton />
            )}
          </Stack>
        )}
      </Stack>
    </FormContext>
  );
}
