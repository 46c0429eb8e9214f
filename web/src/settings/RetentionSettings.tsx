import { Button, Group, NumberInput, Stack, Switch, Text } from "@mantine/core";
import { useState } from "react";
import { useFetched, useTask } from "../api/hooks";
import { post, put } from "../api/http";
import type { Pruning, Retention } from "../contract";
import { Loaded, Problem } from "../ui/States";
import { count } from "../ui/words";
import { SaveRow } from "./SaveRow";

const USUAL_DAYS = 90;

export function RetentionSettings() {
  return <Loaded from={useFetched<Retention>("/retention")}>{(stored) => <RetentionForm stored={stored} />}</Loaded>;
}

function RetentionForm({ stored }: { stored: Retention }) {
  const [days, setDays] = useState<number | string | null>(stored.days ?? null);
  const [stage, setStage] = useState<"untouched" | "changed" | "saved" | Pruning>("untouched");
  const task = useTask();
  const change = (to: typeof days) => {
    setDays(to);
    setStage("changed");
  };
  const store = () => put("/retention", { days }).then(() => setStage("saved"));
  const storeOrAsk = async () => {
    if (days === "") throw new Error("Say how many days to keep a run.");
    const doomed = await post<Pruning>("/retention/preview", { days });
    return doomed.runs > 0 ? setStage(doomed) : store();
  };
  return (
    <Stack>
      <Switch
        label="Remove old runs"
        description="With their steps, values and files. Unfinished runs, tests, conversations, and runs that remember which items were new are always kept."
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
      {typeof stage === "object" ? (
        <Group>
          <Button color="red" loading={task.working} onClick={() => task.start(store)}>
            Save and remove
          </Button>
          <Text size="sm" role="alert">
            This removes {count(stage.runs, "run")} older than that, and cannot be undone.
          </Text>
        </Group>
      ) : (
        <SaveRow stage={stage} working={task.working} onSave={() => task.start(storeOrAsk)} />
      )}
    </Stack>
  );
}
