import { Button, Checkbox, Group, NativeSelect, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { type SyntheticEvent, useMemo } from "react";
import { get, put, remove } from "../../../../api/http";
import { apiQuery, useAction } from "../../../../api/query";
import type { NextRuns, ScheduleInfo, Version, VersionList } from "../../../../contract";
import { InputFields, inputsToSend } from "../../../../shared/values/InputFields";
import { BulletList } from "../../../../ui/Section";
import { ErrorMessage } from "../../../../ui/States";
import { useSettingsForm } from "../../../../ui/useSettingsForm";
import { type PublicationProps, readPublication, refreshPublication } from "./publication";

const TYPING_PAUSE_MS = 250;
const WEEKDAYS = "0 9 * * 1-5";
const PRESETS = [
  { value: "*/15 * * * *", label: "Every 15 minutes" },
  { value: "0 * * * *", label: "Every hour" },
  { value: "0 9 * * *", label: "Every day at 09:00" },
  { value: WEEKDAYS, label: "Every weekday at 09:00" },
  { value: "0 9 * * 1", label: "Every Monday at 09:00" },
  { value: "0 9 1 * *", label: "On the 1st of each month at 09:00" },
];

/** Formats a time in the schedule's time zone, not the browser's. */
const formatInOwnZone = (iso: string) =>
  new Date(`${iso.slice(0, 19)}Z`).toLocaleString(undefined, {
    dateStyle: "full",
    timeStyle: "short",
    timeZone: "UTC",
  });

/** Each input is a field of its own, so that an edit to one leaves the others as they are stored. */
type Fields = Pick<ScheduleInfo, "cron" | "zone" | "may_overlap"> & Record<`inputs.${string}`, unknown>;

function fieldsOf(schedule: ScheduleInfo | null): Fields | undefined {
  if (!schedule) return undefined;
  const { cron, zone, may_overlap, inputs } = schedule;
  const named = Object.entries(inputs).map(([name, value]) => [`inputs.${name}`, value]);
  return { cron, zone, may_overlap, ...Object.fromEntries(named) };
}

export function Schedule({ path, publication: { schedule }, version }: PublicationProps & { version: Version }) {
  const form = useSettingsForm<Fields>({
    stored: useMemo(() => fieldsOf(schedule), [schedule]),
    blank: { cron: WEEKDAYS, zone: Intl.DateTimeFormat().resolvedOptions().timeZone, may_overlap: false },
    read: async () => fieldsOf((await readPublication(path)).schedule),
    refresh: refreshPublication,
  });
  const { cron, zone, may_overlap } = form.value;
  const inputValues = (fields: Fields, { inputs }: Version) =>
    Object.fromEntries(Object.keys(inputs).map((name) => [name, fields[`inputs.${name}`]]));
  const [query] = useDebouncedValue(String(new URLSearchParams({ cron, zone })), TYPING_PAUSE_MS);
  const preview = useQuery(apiQuery<NextRuns>(`/next-runs?${query}`));
  const mutation = useAction();

  async function write(fields: Fields) {
    const { versions } = await get<VersionList>(`${path}/versions`);
    const present = versions.find(({ live }) => live) ?? version;
    const inputs = inputsToSend(present.inputs, inputValues(fields, present));
    await put(`${path}/schedule`, { cron: fields.cron, zone: fields.zone, may_overlap: fields.may_overlap, inputs });
  }

  function save(event: SyntheticEvent) {
    event.preventDefault();
    mutation.run(() => form.save(write));
  }

  return (
    <form onSubmit={save} className="publish-part">
      <Text size="sm" role="status">
        {!schedule && "It has no schedule."}
        {schedule && !schedule.problem && `On: ${schedule.next.words}, ${schedule.zone}. ${schedule.last}`}
      </Text>
      <ErrorMessage>{schedule?.problem && `The schedule cannot start a run. ${schedule.problem}`}</ErrorMessage>
      <NativeSelect
        label="When"
        data={
          PRESETS.some(({ value }) => value === cron)
            ? PRESETS
            : [...PRESETS, { value: cron, label: "As the cron line says" }]
        }
        value={cron}
        onChange={(event) => form.edit({ cron: event.target.value })}
      />
      <div className="pair">
        <TextInput
          label="Cron line"
          description="Minute, hour, day, month, weekday"
          value={cron}
          onChange={(event) => form.edit({ cron: event.target.value })}
        />
        <TextInput
          label="Time zone"
          description="Such as Europe/Berlin"
          value={zone}
          onChange={(event) => form.edit({ zone: event.target.value })}
        />
      </div>
      <ErrorMessage>{preview.error?.message}</ErrorMessage>
      {preview.data && (
        <BulletList title={`${preview.data.words}; next:`} items={preview.data.times.map(formatInOwnZone)} />
      )}
      <InputFields
        inputs={version.inputs}
        values={inputValues(form.value, version)}
        onChange={(name, value) => form.edit({ [`inputs.${name}`]: value })}
      />
      <Checkbox
        label="Let its runs overlap"
        description="Otherwise a time is skipped while the last run is under way or waiting."
        checked={may_overlap}
        onChange={() => form.edit({ may_overlap: !may_overlap })}
      />
      <Text size="xs" c="dimmed">
        If Sayflow is off at that time, it makes up the latest missed run when it is back within a day.
      </Text>
      <ErrorMessage>{mutation.error}</ErrorMessage>
      <Group gap="xs">
        <Button type="submit" variant="default" loading={mutation.isPending}>
          Save the schedule
        </Button>
        {schedule && (
          <Button
            variant="subtle"
            onClick={() => mutation.run(() => remove(`${path}/schedule`).then(refreshPublication))}
          >
            Remove it
          </Button>
        )}
      </Group>
    </form>
  );
}
