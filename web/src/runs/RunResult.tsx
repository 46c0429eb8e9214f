import { Button, Group } from "@mantine/core";
import { Download, Wrench } from "lucide-react";
import { showPane } from "../builder/view";
import { Faults } from "../cards/parts/Faults";
import type { Run } from "../contract";
import { send } from "../session/link";
import { useOffer } from "../session/store";
import { Fold } from "../ui/Fold";
import { NamedValues } from "../values/NamedValues";
import { downloadCsv, isRows } from "../values/tables";
import { ValueView } from "../values/ValueView";

export function RunResult({ run }: { run: Run }) {
  const fixable = useOffer("fix") !== undefined;

  function fix() {
    send({ kind: "fix", run_id: run.run_id });
    showPane("chat");
  }

  return (
    <>
      {run.fault && <Faults faults={[run.fault]} />}
      {run.status === "failed" && (
        <div>
          <Button size="xs" disabled={!fixable} leftSection={<Wrench size={14} />} onClick={fix}>
            Fix this
          </Button>
          {!fixable && " First answer what is waiting in the chat."}
        </div>
      )}
      {Object.entries(run.outputs).map(([name, value]) => (
        <div key={name}>
          <Group justify="space-between" mb={2}>
            <div className="value-name">{name}</div>
            {isRows(value) && (
              <Button
                size="compact-xs"
                variant="subtle"
                leftSection={<Download size={13} />}
                onClick={() => downloadCsv(name, value)}
              >
                Download CSV
              </Button>
            )}
          </Group>
          <ValueView value={value} />
        </div>
      ))}
      <Fold label="Input">
        <NamedValues values={run.inputs} />
      </Fold>
    </>
  );
}
