import { Button } from "@mantine/core";
import { ListTree } from "lucide-react";
import { Link } from "wouter";
import { Faults } from "../cards/parts/Faults";
import type { Run } from "../contract";
import { FixButton } from "../editing/FixButton";
import { KeepAsExample } from "../examples/KeepAsExample";
import { inbox } from "../inbox/store";
import { keyOf, Waiting } from "../inbox/Waiting";
import { Fold } from "../ui/Fold";
import { NamedValues } from "../values/NamedValues";
import { Outputs } from "../values/Outputs";
import { Notes } from "./Notes";
import { RunControls } from "./RunControls";

export function RunResult({ run, onChange }: { run: Run; onChange: () => void }) {
  const waiting = inbox.use().data?.items.filter(({ run_id }) => run_id === run.run_id);
  return (
    <>
      {run.fault && <Faults faults={[run.fault]} />}
      {run.status === "failed" && <FixButton runId={run.run_id} />}
      {waiting?.map((item) => (
        <Waiting key={keyOf(item)} item={item} onAnswered={onChange} />
      ))}
      <Outputs outputs={run.outputs} />
      <Notes notes={run.notes} />
      <Fold label="Input">
        <NamedValues values={run.inputs} />
      </Fold>
      <RunControls run={run} onChange={onChange}>
        <KeepAsExample run={run} />
        <Button
          component={Link}
          href={`/runs/${run.run_id}`}
          size="xs"
          variant="subtle"
          leftSection={<ListTree size={14} />}
        >
          Timeline
        </Button>
      </RunControls>
    </>
  );
}
