import { Button, Group, NumberInput, Stack, Switch, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { get, post, put } from "../../api/http";
import { apiQuery, refresh, useAction } from "../../api/query";
import { MAX_RETENTION_DAYS, type PruneResult, type Retention } from "../../contract";
import { count } from "../../ui/format";
import { ErrorMessage, Loaded } from "../../ui/States";
import { useSettingsForm } from "../../ui/useSettingsForm";
import { SaveRow } from "./SaveRow";

const USUAL_DAYS = 90;

/** The box holds text while it is empty or half typed. */
type Fields = { days: number | string | null };

const retentionQuery = { ...apiQuery<Retention>("/retention"), refetchOnWindowFocus: true };

export function RetentionSettings() {
  return <Loaded from={useQuery(retentionQuery)}>{(stored) => <RetentionForm stored={stored} />}</Loaded>;
}

function RetentionForm({ stored }: { stored: Retention }) {
  const form = useSettingsForm({
    stored: stored as Fields,
    read: () => get<Fields>("/retention"),
    refresh: () => refresh(retentionQuery),
  });
  const { days } = form.value;
  const [expiring, setExpiring] = useState(0);
  const mutation = useAction();
  const change = (to: Fields["days"]) => {
    form.edit({ days: to });
    setExpiring(0);
  };
  const store = () => form.save((to) => put("/retention", to)).then(() => setExpiring(0));
  const storeOrAsk = async () => {
    if (days === "") throw new Error("Say how many days to keep a run.");
    const { runs } = await post<PruneResult>("/retention/preview", await form.merged());
    return runs > 0 ? setExpiring(runs) : store();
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
          max={MAX_RETENTION_DAYS}
          allowDecimal={false}
          allowNegative={false}
          value={days}
          onChange={change}
        />
      )}
      <ErrorMessage>{mutation.error}</ErrorMessage>
      {expiring > 0 ? (
        <Group>
          <Button color="red" loading={mutation.isPending} onClick={() => mutation.run(store)}>
            Save and remove
          </Button>
          <Text size="sm" role="alert">
            This removes {count(expiring, "run")} older than that, and cannot be undone.
          </Text>
        </Group>
      ) : (
        <SaveRow stage={form.stage} saving={mutation.isPending} onSave={() => mutation.run(storeOrAsk)} />
      )}
    </Stack>
  );
}
