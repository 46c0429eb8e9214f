import { Circle, CircleCheck, CircleDot } from "lucide-react";
import type { PlanItem } from "../../contract";
import { useSession } from "../session/store";
import "./agentPlan.css";

const MARKS = {
  todo: { icon: Circle, label: "To do" },
  doing: { icon: CircleDot, label: "Doing" },
  done: { icon: CircleCheck, label: "Done" },
};

/** Shows an agent's plan, with the statuses that the agent itself reports. */
export function AgentPlan({ plan }: { plan: PlanItem[] }) {
  return (
    <ul className="sub-plan" aria-label="The agent's own plan" title="The agent's own plan, as it reports it">
      {plan.map(({ text, status }, index) => {
        const { icon: Icon, label } = MARKS[status];
        return (
          <li key={index} data-plan={status}>
            <Icon size={13} role="img" aria-label={label} />
            <span>{text}</span>
          </li>
        );
      })}
    </ul>
  );
}

/** Shows the agent's plan from the latest test beside its node, without taking space in the layout. */
export function AgentPlanPopup({ step }: { step: string }) {
  const plan = useSession(({ testRuns }) => testRuns?.events.findLast((event) => event.step === step)?.plan);
  if (!plan?.length) return null;
  return (
    <div className="surface node-plan nowheel">
      <AgentPlan plan={plan} />
    </div>
  );
}
