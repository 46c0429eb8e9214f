import { Group, UnstyledButton } from "@mantine/core";
import type { Fault } from "../../contract";
import { ErrorMessage } from "../../ui/States";
import { selectStep } from "../session/view";
import { ValueView } from "../values/ValueView";
import { loneReference } from "./describe";
import { titleOf } from "./kinds";
import { useStep } from "./steps";

/** A step's title, which opens it while it is on the canvas. */
export function StepLink({ id, title }: { id: string; title?: string }) {
  const step = useStep(id);
  const name = title || titleOf(step ?? { id, title: "" });
  if (!step) return <span>{name}</span>;
  return (
    <UnstyledButton fz="inherit" c="var(--brand)" onClick={() => selectStep(id)}>
      {name}
    </UnstyledButton>
  );
}

export function StepLinks({ label, ids }: { label: string; ids: string[] }) {
  if (ids.length === 0) return null;
  return (
    <Group gap="0 6px" fz={13} c="dimmed">
      {label}
      {ids.map((id, index) => (
        <span key={id}>
          <StepLink id={id} />
          {index < ids.length - 1 && ","}
        </span>
      ))}
    </Group>
  );
}

export function Faults({ faults }: { faults: Fault[] }) {
  return faults.map((fault, index) => (
    <ErrorMessage key={index}>
      {fault.step && (
        <>
          <StepLink id={fault.step} />
          {": "}
        </>
      )}
      {fault.message}
    </ErrorMessage>
  ));
}

/** A setting that only names an input or an earlier step's output says where it comes from. */
export function SettingValue({ value }: { value: unknown }) {
  const [source = "", name] = loneReference(value);
  const fromStep = useStep(source) !== undefined;
  if (source === "inputs") return <ValueView value={`The input “${name}”`} />;
  if (!fromStep) return <ValueView value={value} />;
  return (
    <div className="value value-word">
      The {name} from <StepLink id={source} />
    </div>
  );
}
