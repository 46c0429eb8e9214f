import { Button, Checkbox, Group, NativeSelect, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { type SyntheticEvent, useState } from "react";
import { useFetched, useTask } from "../api/hooks";
import { put, remove } from "../api/http";
import type { NextRuns, Version } from "../contract";
import type { JsonObject } from "../types";
import { Points } from "../ui/Section";
import { Problem } from "../ui/States";
import { entered, InputBoxes } from "./InputBoxes";
import { changed } from "./live";
import type { PartProps } from "./parts";

const TYPING_PAUSE_MS = 250;
const WEEKDAYS = "0 9 * * 1-5";
const USUAL = [
  { value: "*/15 * * * *", label: "Every 15 minutes" },
  { value: "0 * * * *", label: "Every hour" },
  { value: "0 9 * * *", label: "Every day at 09:00" },
  { value: WEEKDAYS, label: "Every weekday at 09:00" },
  { value: "0 9 * * 1", label: "Every Monday at 09:00" },
  { value: "0 9 1 * *", label: "On the 1st of each month at 09:00" },
];

/** As the clock in the schedule's own zone shows it. */
const onItsClock = (iso: string) =>
  new Date(`${iso.slice(0, 19)}Z`).toLocaleString(undefined, {
    dateStyle: "full",
    timeStyle: "short",
    timeZone: "UTC",
  });

export function Schedule({ path, publication: { schedule }, version }: PartProps & { version: Version }) {
  const [cron, setCron] = useState(schedule?.cron ?? WEEKDAYS);
  const [zone, setZone] = useState(schedule?.zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone);
  const [values, setValues] = useState<JsonObject>(schedule?.inputs ?? {});
  const [mayOverlap, setMayOverlap] = useState(schedule?.may_overlap ?? false);
  const [query] = useDebouncedValue(String(new URLSearchParams({ cron, zone })), TYPING_PAUSE_MS);
  const preview = useFetched<NextRuns>(`/next-runs?${query}`);
  const task = useTask();

  function save(event: SyntheticEvent) {
    event.preventDefault();
    const form = () => ({ cron, zone, inputs: entered(version.inputs, values), may_overlap: mayOverlap });
    task.start(() => put(`${path}/schedule`, form()).then(changed));
  }

  return (
    <form onSubmit={save} className="publish-part">
      <Text size="sm" role="status">
        {!schedule && "It has no schedule."}
        {schedule && !schedule.problem && `On: ${schedule.next.words}, ${schedule.zone}. ${schedule.last}`}
      </Text>
      <Problem>{schedule?.problem && `The schedule cannot start a run. ${schedule.problem}`}</Problem>
      <NativeSelect
        label="When"
        data={
          USUAL.some(({ value }) => value === cron)
            ? USUAL
            : [...USUAL, { value: cron, label: "As the cron line says" }]
        }
        value={cron}
        onChange={(event) => setCron(event.target.value)}
      />
      <div className="pair">
        <TextInput
          label="Cron line"
          description="Minute, hour, day, month, weekday"
          value={cron}
          onChange={(event) => setCron(event.target.value)}
        />
        <TextInput
          label="Time zone"
          description="Such as Europe/Berlin"
          value={zone}
          onChange={(event) => setZone(event.target.value)}
        />
      </div>
      <Problem>{preview.error}</Problem>
      {preview.data && <Points title={`${preview.data.words}; next:`} items={preview.data.times.map(onItsClock)} />}
      <InputBoxes inputs={version.inputs} values={values} onChange={setValues} />
      <Checkbox
        label="Let its runs overlap"
        description="Otherwise a time is skipped while the last run is under way or waiting."
        checked={mayOverlap}
        onChange={() => setMayOverlap(!mayOverlap)}
      />
      <Text size="xs" c="dimmed">
        If Sayflow is off at that time, it makes up the latest missed run when it is back within a day.
      </Text>
      <Problem>{task.error}</Problem>
      <Group gap="xs">
        <Button type="submit" variant="default" loading={task.working}>
          Save the schedule
        </Button>
        {schedule && (
          <Button variant="subtle" onClick={() => task.start(() => remove(`${path}/schedule`).then(changed))}>
            Remove it
          </Button>
        )}
      </Group>
    </form>
  );
}
