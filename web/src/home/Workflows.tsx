import { Badge, Stack, Title } from "@mantine/core";
import { Workflow } from "lucide-react";
import { Link } from "wouter";
import { useFetched } from "../api/hooks";
import { PHASES } from "../builder/Phases";
import type { WorkflowList, WorkflowSummary } from "../contract";
import { RowLabel } from "../ui/RowLabel";
import { Empty, Loaded } from "../ui/States";
import { count, moment } from "../ui/words";

export function Workflows() {
  return (
    <Stack component="section" gap="sm">
      <Title order={2} size="h5">
        Your workflows
      </Title>
      <Loaded from={useFetched<WorkflowList>("/workflows")}>
        {({ workflows }) => (
          <div className="surface rows">
            {workflows.map((workflow) => (
              <Row key={workflow.id} workflow={workflow} />
            ))}
            {workflows.length === 0 && (
              <Empty icon={Workflow} title="Nothing here yet">
                Whatever you start is saved here as you go.
              </Empty>
            )}
          </div>
        )}
      </Loaded>
    </Stack>
  );
}

function Row({ workflow }: { workflow: WorkflowSummary }) {
  return (
    <Link href={`/sessions/${workflow.session_id}`} className="row pressable">
      <RowLabel icon={Workflow} title={workflow.title || workflow.goal || "Untitled workflow"}>
        {count(workflow.steps, "step")} · {moment(workflow.updated_at)}
      </RowLabel>
      {workflow.live_version === null ? (
        <Badge color="gray">Draft · {PHASES[workflow.phase]}</Badge>
      ) : (
        <Badge color="teal">Version {workflow.live_version} is live</Badge>
      )}
    </Link>
  );
}
