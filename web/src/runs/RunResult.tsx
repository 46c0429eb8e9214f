import { Button, Group } from "@mantine/core";
import { Download, ListTree } from "lucide-react";
import { Link } from "wouter";
import { useTask } from "../api/hooks";
import { Faults } from "../cards/parts/Faults";
import type { Run } from "../contract";
import { FixButton } from "../editing/FixButton";
import { KeepAsExample } from "../examples/KeepAsExample";
import { inbox } from "../inbox/store";
import { keyOf, Waiting } from "../inbox/Waiting";
import type { JsonObject } from "../types";
import { Fold } from "../ui/Fold";
import { Problem } from "../ui/States";
import { downloadRows, isFile } from "../values/files";
import { NamedValues } from "../values/NamedValues";
import { isRows } from "../values/tables";
import { ValueView } from "../values/ValueView";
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

function Downloads({ name, rows }: { name: string; rows: JsonObject[] }) {
  const task = useTask();
  return (
    <Group gap={0}>
      {(["csv", "xlsx"] as const).map((format) => (
        <Button
          key={format}
          size="compact-xs"
          variant="subtle"
          leftSection={<Download size={13} />}
          onClick={() => task.start(() => downloadRows(name, rows, format))}
        >
          Download {format.toUpperCase()}
        </Button>
      ))}
      <Problem>{task.error}</Problem>
    </Group>
  );
}

export function Outputs({ outputs }: Pick<Run, "outputs">) {
  return Object.entries(outputs).map(([name, value]) => (
    <div key={name}>
      <Group justify="space-between" mb={2}>
        <div className="value-name">{name}</div>
        {isRows(value) && !value.some(isFile) && <Downloads name={name} rows={value} />}
      </Group>
      <ValueView value={value} path={name} />
    </div>
  ));
}
