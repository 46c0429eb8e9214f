import { Badge, Button, Stack, Text, UnstyledButton } from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState } from "react";
import type { Run, StepRecord } from "../../contract";
import { AgentPlan } from "../../shared/runs/AgentPlan";
import { isActive, stepLabel } from "../../shared/runs/describe";
import { ReadNotes, StatusBadge } from "../../shared/runs/status";
import { MailPreview, NamedValues } from "../../shared/values/Outputs";
import { capitalise, count, formatDuration, formatTime } from "../../ui/format";
import { Section } from "../../ui/Section";
import { ErrorMessage } from "../../ui/States";
import "./runs.css";

const PAGE = 100;
const CHOICES = {
  approved: "Approved",
  rejected: "Rejected",
  done: "Marked as done",
  retry: "Sent again",
  failed: "Marked as failed",
};

export const tokensOf = (record: StepRecord) => record.input_tokens + record.output_tokens;

/** Lists every step attempt in the order in which they started. */
export function Timeline({
  run,
  records,
  titles,
}: {
  run: Run;
  records: StepRecord[];
  titles: Record<string, string>;
}) {
  const [shown, setShown] = useState(PAGE);
  const longest = records.reduce((most, record) => Math.max(most, record.milliseconds), 1);
  if (records.length === 0) return <Text c="dimmed">No step has run.</Text>;
  return (
    <>
      <ol className="surface rows timeline" aria-label="Timeline">
        {sortByStart(records)
          .slice(0, shown)
          .map((record) => (
            <Attempt
              key={`${record.step} ${record.path} ${record.attempt}`}
              record={record}
              title={titles[record.step]}
              share={record.milliseconds / longest}
              live={isActive(run)}
            />
          ))}
      </ol>
      {records.length > shown && (
        <Button variant="default" onClick={() => setShown(shown + PAGE)}>
          Show more ({count(records.length - shown, "attempt")} left)
        </Button>
      )}
    </>
  );
}

function Attempt({ record, title, share, live }: { record: StepRecord; title?: string; share: number; live: boolean }) {
  const [opened, setOpened] = useState(false);
  const { status, source, attempt, decision } = record;
  const Chevron = opened ? ChevronDown : ChevronRight;
  const timed = status === "succeeded" || status === "failed";
  const left = !live && (status === "waiting" || status === "running");
  return (
    <li data-status={status} data-inner={record.step.includes("/") || record.path.length > 0 || undefined}>
      <UnstyledButton className="attempt pressable" aria-expanded={opened} onClick={() => setOpened(!opened)}>
        <Chevron size={14} color="var(--dim)" />
        <span className="attempt-name">
          {stepLabel(record, title)}
          {attempt > 1 && <Badge color="gray">Attempt {attempt}</Badge>}
          {source !== "real" && <Badge color="yellow">{capitalise(source)}</Badge>}
        </span>
        <span className="attempt-cost">
          {tokensOf(record) > 0 && `${count(tokensOf(record), "token")} · `}
          {timed && formatDuration(record.milliseconds)}
        </span>
        <span className="attempt-bar">{timed && <span style={{ width: `${share * 100}%` }} />}</span>
        <span className="attempt-status">
          {left ? <Badge color="gray">Not finished</Badge> : <StatusBadge status={status} />}
        </span>
      </UnstyledButton>
      {record.plan.length > 0 && (
        <div className="attempt-body">
          <AgentPlan plan={record.plan} />
        </div>
      )}
      {opened && (
        <Stack gap="xs" className="attempt-body">
          <Text size="xs" c="dimmed" className="prose">
            {[
              record.started_at && `Started ${new Date(record.started_at).toLocaleString()}`,
              record.handle && `went the “${record.handle}” way`,
              tokensOf(record) > 0 && `${record.input_tokens} tokens read, ${record.output_tokens} written`,
              live && record.due_at && `due ${formatTime(record.due_at)}`,
              record.name,
            ]
              .filter(Boolean)
              .join(" · ")}
          </Text>
          {decision && (
            <div className="prose">
              {CHOICES[decision.choice]} {formatTime(decision.at)}
              {decision.comment && `: ${decision.comment}`}
            </div>
          )}
          <ErrorMessage>{record.fault?.message}</ErrorMessage>
          <ReadNotes notes={record.notes} />
          <MailPreview preview={record.preview} />
          <div className="side-by-side">
            <Section title="Went in">
              <NamedValues values={record.inputs} />
            </Section>
            <Section title="Came out">
              <NamedValues values={record.outputs} />
            </Section>
          </div>
        </Stack>
      )}
    </li>
  );
}

/**
 * Records are stored as they end, so a parent follows its children. A record without a time sorts with the one before.
 */
function sortByStart<Record extends Pick<StepRecord, "started_at">>(records: Record[]): Record[] {
  let at = "";
  const timed = records.map((record) => {
    at = record.started_at ?? at;
    return { record, at };
  });
  return timed.sort((a, b) => Number(a.at > b.at) - Number(a.at < b.at)).map(({ record }) => record);
}
