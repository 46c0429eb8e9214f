import { Alert, Divider, Group, MultiSelect, Stack, Text, TextInput } from "@mantine/core";
import { Copy, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { Only } from "../access/Only";
import { START } from "../canvas/layout";
import { useConnections } from "../connections/store";
import { ToolArguments } from "../connections/ToolArguments";
import type { Workflow } from "../contract";
import { PromptFromHint } from "../models/PromptFromHint";
import { useNeeds } from "../resources/needs";
import { useSession } from "../session/store";
import { bodyOf } from "../step/find";
import { KindIcon, kindName, titleOf } from "../step/kinds";
import { LastRun } from "../step/LastRun";
import { Placeholder } from "../step/Placeholder";
import type { Step } from "../types";
import { Fold } from "../ui/Fold";
import { IconButton } from "../ui/IconButton";
import { ChatSettings } from "./ChatSettings";
import type { Kinds } from "./catalogue";
import { attempt, useCanEdit } from "./change";
import { AddButton } from "./form/Collections";
import { Note, Settings } from "./form/Field";
import { duplicateStep, removeStep } from "./gestures";
import { type Editing, Inspector } from "./Inspector";
import { siblingsOf } from "./ops";
import { Palette } from "./Palette";
import { same } from "./schema";
import { TryStep } from "./TryStep";

/** These have places of their own. */
const NOT_LISTED = ["kind", "title", "after", "steps"];

export function StepEditor({ step, kinds, children }: { step: Step; kinds: Kinds; children: ReactNode }) {
  const canEdit = useCanEdit();
  const needs = useNeeds();
  const served = useConnections().data?.connections.find(({ name }) => step.kind === "mcp" && name === step.connection);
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
  const inUse = folded.filter((name) => !isRequired(name) && !same(saved[name], properties[name]?.default)).length;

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
                onClick={() => attempt(duplicateStep(step))}
              />
              <IconButton icon={Trash2} label="Delete" disabled={!canEdit} onClick={() => attempt(removeStep(step))} />
            </Group>
            {kind && step.kind !== "placeholder" && <Note>{kind.about}</Note>}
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
              <Settings {...form} only={tool ? basic.filter((name) => name !== "arguments") : basic} />
            )}
            {tool && (
              <ToolArguments
                schema={tool.parameters}
                given={editing.value.arguments as Editing["value"]}
                onChange={(given) => editing.onChange({ arguments: given })}
              />
            )}
            <Only from="builder">
              <PromptFromHint step={step.id} {...editing} />
            </Only>
            {bodyOf(step) && (
              <Palette place={{ inside: step }}>
                <AddButton label="Add a step inside" disabled={!canEdit}>
                  Add a step inside
                </AddButton>
              </Palette>
            )}
            <Follows step={step} {...editing} />
            <Fold label={inUse > 0 ? `Advanced · ${inUse} in use` : "Advanced"}>
              <Settings {...form} only={folded} />
            </Fold>
            <Divider />
            <LastRun step={step.id}>
              <Only from="builder" to="try a step">
                <TryStep sketch={editing.sketch} />
              </Only>
            </LastRun>
          </>
        );
      }}
    </Inspector>
  );
}

/** The wires into a step, for those who do not drag. */
function Follows({ step, value, checked, onChange }: Editing & { step: Step }) {
  const steps = useSession((state) => state.canvas?.draft.steps) ?? [];
  const canEdit = useCanEdit();
  const after = value.after as string[];
  const labels = new Map(after.map((edge) => [edge, edge]));
  for (const other of siblingsOf(steps, step.id).filter(({ id }) => id !== step.id))
    for (const edge of checked?.exits[other.id] ?? [other.id])
      labels.set(edge, titleOf(other) + edge.slice(other.id.length).replace(".", " › "));
  const wires = step.after.length > 0 ? step.after : [undefined];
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
      {wires.map((from) => {
        const label = `Insert a step before this${from && wires.length > 1 ? `, after ${labels.get(from) ?? from}` : ""}`;
        return (
          <Palette key={from ?? ""} place={{ wire: { from, to: step } }}>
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
            <Settings {...form} only={["title", "inputs"]} />
            <Note>A run is given these. A step reads one as `inputs.name`.</Note>
            <ChatSettings {...form} schema={kinds.definitions.Chat ?? {}} />
            <Fold label="Advanced" open={Object.keys(variables).length > 0}>
              <Settings {...form} only={["variables", "name", "goal"]} />
            </Fold>
          </>
        );
      }}
    </Inspector>
  );
}
