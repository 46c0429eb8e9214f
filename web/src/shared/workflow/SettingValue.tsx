import { ValueView } from "../values/ValueView";
import { loneReference } from "./describe";
import { StepLink } from "./StepLinks";
import { useStep } from "./steps";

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
