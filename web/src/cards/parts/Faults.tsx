import type { Fault } from "../../contract";
import { Problem } from "../../ui/States";
import { StepLink } from "./StepLinks";

export function Faults({ faults }: { faults: Fault[] }) {
  return faults.map((fault, index) => (
    <Problem key={index}>
      {fault.step && (
        <>
          <StepLink id={fault.step} />
          {": "}
        </>
      )}
      {fault.message}
    </Problem>
  ));
}
