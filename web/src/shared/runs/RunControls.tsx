import { Button, Group } from "@mantine/core";
import { CircleStop, type LucideIcon, Play, RotateCcw, StepForward } from "lucide-react";
import type { ReactNode } from "react";
import { post } from "../../api/http";
import { useAction } from "../../api/query";
import type { ResumeRequest, Run } from "../../contract";
import { ErrorMessage } from "../../ui/States";
import { useHasRole } from "../auth/user";
import { isActive } from "./describe";
import { refreshInbox } from "./queries";
import { RunOnLive } from "./RunOnLive";

interface Control {
  label: string;
  icon: LucideIcon;
  route: string;
  body?: ResumeRequest;
  when: (run: Run) => boolean;
}

const UNFINISHED = ["failed", "cancelled", "partial_succeeded"];
const is = (status: Run["status"]) => (run: Run) => run.status === status;

const CONTROLS: Control[] = [
  { label: "Next step", icon: StepForward, route: "resume", body: { steps: 1 }, when: is("paused") },
  { label: "Run to the end", icon: Play, route: "resume", when: is("paused") },
  { label: "Rerun from the failed step", icon: RotateCcw, route: "rerun", when: is("failed") },
  { label: "Go on from where it stopped", icon: Play, route: "rerun", when: is("cancelled") },
  { label: "Cancel the run", icon: CircleStop, route: "cancel", when: isActive },
];

/** Shows the buttons that apply to a run's current status. */
export function RunControls({ run, onChange, children }: { run: Run; onChange: () => void; children?: ReactNode }) {
  const allowed = useHasRole("builder");
  const mutation = useAction();
  const take = ({ route, body }: Control) =>
    mutation.run(() => post(`/runs/${run.run_id}/${route}?whole=0`, body).then(refreshInbox).finally(onChange));
  return (
    <>
      <Group gap={6}>
        {CONTROLS.filter(({ when }) => allowed && !run.is_test && when(run)).map((control) => (
          <Button
            key={control.label}
            size="xs"
            variant="default"
            disabled={mutation.isPending}
            leftSection={<control.icon size={13} />}
            onClick={() => take(control)}
          >
            {control.label}
          </Button>
        ))}
        {allowed && !run.is_test && UNFINISHED.includes(run.status) && <RunOnLive run={run} />}
        {children}
      </Group>
      <ErrorMessage>{mutation.error}</ErrorMessage>
    </>
  );
}
