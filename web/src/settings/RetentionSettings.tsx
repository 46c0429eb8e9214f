import { Button, Group, NumberInput, Stack, Switch, Text } from "@mantine/core";
import { useState } from "react";
import { useFetched, useTask } from "../api/hooks";
import { post, put } from "../api/http";
import type { Pruning, Retention } from "../contract";
import { Loaded, Problem } from "../ui/States";

const USUAL_DAYS = 90;

export function RetentionSettings() {
  return <Loaded from={useFetched<Retention>("/retention")}>{(stored) => <RetentionForm stored={stored} />}</Loaded>;
}

function RetentionForm({ stored }: { stored: Retention }) {
  const [days, setDays] = useState<number | string | null>(stored.days ?? null);
  const [stage, setStage] = useState<"editing" | "saved" | Pruning>("editing");
  const task = useTask();
  const change = (to: typeof days) => {
    setDays(to);
    setStage("editing");
  };
  const store = () => put("/retention", { days }).then(() => setStage("saved"));
  const storeOrAsk = async () => {
    const doomed = await post<Pruning>("/retention/preview", { days });
    return doomed.runs > 0 ? setStage(doomed) : store();
  };
  return (
    <Stack>
      <Switch
        label="Remove old runs"
        description="With their steps, values and files. Unfinished and held runs, tests, conversations, and runs that remember which items were new are always kept."
        checked={days !== null}
        onChange={(event) => change(event.target.checked ? (stored.days ?? USUAL_DAYS) : null)}
      />
      {days !== null && (
        <NumberInput
          label="Days to keep a run after it ends"
          w={260}
          min={1}
          max={36500}
          allowDecimal={false}
          allowNegative={false}
          value={days}
          onChange={change}
        />
      )}
      <Problem>{task.error}</Problem>
      <Group>
        {typeof stage === "object" ? (
          <Button color="red" loading={task.working} onClick={() => task.start(store)}>
            Save and remove
          </Button>
        ) : (
          <Button loading={task.working} disabled={days === ""} onClick={() => task.start(storeOrAsk)}>
            Save
          </Button>
        )}
        <Text size="sm" c={stage === "saved" ? "var(--good)" : undefined} role="status">
          {stage === "saved" && "Saved"}
          {typeof stage === "object" &&
            `${stage.runs.toLocaleString()} ${stage.runs === 1 ? "run is" : "runs are"} older than that. Removing cannot be undone.`}
        </Text>
      </Group>
    </Stack>
  );
}
