import { Alert, Divider, Group, MultiSelect, Stack, Text, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Copy, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Workflow } from "../../../../contract";
import { RequireRole } from "../../../../shared/auth/user";
import { connectionsQuery } from "../../../../shared/resources/queries";
import { reportFailure, useCanEdit } from "../../../../shared/session/edits";
import { useSession } from "../../../../shared/session/store";
import { isEqual } from "../../../../shared/values/json";
import { KindIcon, kindName, titleOf } from "../../../../shared/workflow/kinds";
import { bodyOf } from "../../../../shared/workflow/steps";
import type { Step } from "../../../../types";
import { Collapsible } from "../../../../ui/Collapsible";
import { IconButton } from "../../../../ui/IconButton";
import { START } from "../../canvas/layout";
import type { Kinds } from "../../editing/catalogue";
import { duplicateStep, removeStep } from "../../editing/commands";
import { siblingsOf } from "../../editing/ops";
import { Palette } from "../../editing/Palette";
import { useNeeds } from "../../needs/needs";
import { ChatSettings } from "./ChatSettings";
import { AddButton } from "./fields/Collections";
import { Hint, ObjectFields } from "./fields/Field";
import { type Editing, Inspector } from "./Inspector";
import { LastRun } from "./LastRun";
import { Placeholder } from "./Placeholder";
import { PromptFromHint } from "./PromptFromHint";
import { ToolArguments } from "./ToolArguments";
import { TryStep } from "./TryStep";

/** These settings have their own controls. */
const NOT_LISTED = ["kind", "title", "after", "steps"];

export function StepEditor({ step, kinds, children }: { step: Step; kinds: Kinds; children: ReactNode }) {
  const canEdit = useCanEdit();
  const needs = useNeeds();
  const served = useQuery(connectionsQuery).data?.connections.find(
    ({ name }) => step.kind === "mcp" && name === step.connection,
  );
  const tool = served?.test?.tools.find(({ name }) => step.kind === "mcp" && name === step.tool);
  const kind = kinds.kinds.find((each) => each.kind === step.kind);
  const schema = kinds.definitions[kind?.definition ?? ""] ?? {};
  const properties = schema.properties ?? {};
  const saved: Editing["value"] = { ...step };
  const isRequired = (name: string) => Number(schema.required?.includes(name));
  const names = Object.keys(properties).filter((name) => !NOT_LISTED.includes(name));
  const own = names.filter((name) => !kinds.common.includes(name));
  const basic = own.filter((name) => !properties[name]?.advanced);
  const folded = [...own.filter((name) => !basic.includes(name)), ...names.filter((name) => !own.includes(name))];
  const inUse = folded.filter((name) => !isRequired(name) && !isEqual(saved[name], properties[name]?.default)).length;

  return (
    <Inspector id={step.id} step={step.id} saved={saved} definitions={kinds.definitions} templated={kind?.templated}>
      {(editing) => {
        const form = { schema, path: "", value: editing.value, onChange: editing.onChange };
        return (
          <>
            <Group gap={8} wrap="nowrap">
              <span className="tile">
                <KindIcon kind={step.kind} size={16} />
              </span>
              <div className="grow">
                <TextInput
                  aria-label="Title"
                  variant="unstyled"
                  classNames={{ input: "title-box" }}
                  placeholder={titleOf({ id: step.id, title: "" })}
                  value={String(editing.value.title)}
                  onChange={(event) => editing.onChange({ title: event.target.value })}
                />
                <Text size="xs" c="dimmed" pl={4}>
                  {kindName(step.kind)} · {step.id}
                </Text>
              </div>
              <IconButton
                icon={Copy}
                label="Duplicate"
                disabled={!canEdit}
                onClick={() => reportFailure(duplicateStep(step))}
              />
              <IconButton
                icon={Trash2}
                label="Delete"
                disabled={!canEdit}
                onClick={() => reportFailure(removeStep(step))}
              />
            </Group>
            {kind && step.kind !== "placeholder" && <Hint>{kind.about}</Hint>}
            {needs?.map(
              (need) =>
                need.kind !== "placeholder" &&
                need.steps.includes(step.id) && (
                  <Alert key={need.kind + need.name} color="yellow" p="xs" role="note">
                    {need.reason}
                  </Alert>
                ),
            )}
            {children}
            {step.kind === "placeholder" ? (
              <Placeholder step={step} />
            ) : (
              <ObjectFields {...form} only={tool ? basic.filter((name) => name !== "arguments") : basic} />
            )}
            {tool && (
              <ToolArguments
                schema={tool.parameters}
                given={editing.value.arguments as Editing["value"]}
                onChange={(given) => editing.onChange({ arguments: given })}
              />
            )}
            <RequireRole from="builder">
              <PromptFromHint step={step.id} {...editing} />
            </RequireRole>
            {bodyOf(step) && (
              <Palette place={{ inside: step }}>
                <AddButton label="Add a step inside" disabled={!canEdit}>
                  Add a step inside
                </AddButton>
              </Palette>
            )}
            <RunsAfter step={step} {...editing} />
            <Collapsible label={inUse > 0 ? `Advanced · ${inUse} in use` : "Advanced"}>
              <ObjectFields {...form} only={folded} />
            </Collapsible>
            <Divider />
            <LastRun step={step.id}>
              <RequireRole from="builder" to="try a step">
                <TryStep unsaved={editing.unsaved} />
              </RequireRole>
            </LastRun>
          </>
        );
      }}
    </Inspector>
  );
}

/** Edits a step's incoming edges without dragging. */
function RunsAfter({ step, value, checked, onChange }: Editing & { step: Step }) {
  const steps = useSession((state) => state.canvas?.draft.steps) ?? [];
  const canEdit = useCanEdit();
  const after = value.after as string[];
  const labels = new Map(after.map((edge) => [edge, edge]));
  for (const other of siblingsOf(steps, step.id).filter(({ id }) => id !== step.id))
    for (const edge of checked?.exits[other.id] ?? [other.id])
      labels.set(edge, titleOf(other) + edge.slice(other.id.length).replace(".", " › "));
  const sources = step.after.length > 0 ? step.after : [undefined];
  return (
    <Stack gap={4}>
      <MultiSelect
        size="xs"
        label="Runs after"
        styles={{ label: { fontWeight: 600 } }}
        placeholder={after.length === 0 ? "The start" : undefined}
        data={[...labels].map(([edge, label]) => ({ value: edge, label }))}
        value={after}
        onChange={(edges) => onChange({ after: edges })}
      />
      {sources.map((from) => {
        const label = `Insert a step before this${from && sources.length > 1 ? `, after ${labels.get(from) ?? from}` : ""}`;
        return (
          <Palette key={from ?? ""} place={{ edge: { from, to: step } }}>
            <AddButton label={label} disabled={!canEdit}>
              {label}
            </AddButton>
          </Palette>
        );
      })}
    </Stack>
  );
}

export function WorkflowEditor({ workflow, kinds }: { workflow: Workflow; kinds: Kinds }) {
  const { inputs, chat, variables, title, name, goal } = workflow;
  return (
    <Inspector
      id={START}
      step={null}
      saved={{ inputs, chat, variables, title, name, goal }}
      definitions={kinds.definitions}
    >
      {({ value, onChange }) => {
        const form = { schema: kinds.definitions.Workflow ?? {}, path: "", value, onChange };
        return (
          <>
            <ObjectFields {...form} only={["title", "inputs"]} />
            <Hint>A run is given these. A step reads one as `inputs.name`.</Hint>
            <ChatSettings {...form} schema={kinds.definitions.Chat ?? {}} />
            <Collapsible label="Advanced" open={Object.keys(variables).length > 0}>
              <ObjectFields {...form} only={["variables", "name", "goal"]} />
            </Collapsible>
          </>
        );
      }}
    </Inspector>
  );
}
