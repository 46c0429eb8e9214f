import { Anchor, Button, Group, Text, Textarea, TextInput } from "@mantine/core";
import { CircleHelp, CirclePause, UserCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { post } from "../../api/http";
import { useAction } from "../../api/query";
import type { DecideRequest, InboxItem, ResolveRequest } from "../../contract";
import { CardBox } from "../../ui/CardBox";
import { Collapsible } from "../../ui/Collapsible";
import { formatTime } from "../../ui/format";
import { ErrorMessage } from "../../ui/States";
import { useStoredState } from "../../ui/storage";
import { RequireRole } from "../auth/user";
import { MailPreview, NamedValues } from "../values/Outputs";
import { expandSummaries, isSummary, MAX_INLINE_BYTES } from "../values/summaries";
import { ValueView } from "../values/ValueView";
import { stepLabel } from "./describe";
import { type Boxes, boxesOf, edited } from "./editValue";
import { refreshInbox } from "./queries";

export const inboxKey = ({ run_id, step, path, since }: InboxItem) => `${run_id}:${step}:${path}:${since}`;

interface Props {
  item: InboxItem;
  /** The workflow's title; with it, the card links to its run. */
  from?: string;
  onAnswered?: () => void;
}

export const InboxCard = (props: Props) =>
  props.item.kind === "interrupted" ? <Interrupted {...props} /> : <Question {...props} />;

/** Shows an approval, or a write with an unknown outcome, and the buttons that answer it. */
function Question({ item, from, onAnswered }: Props) {
  const [typed, setTyped] = useStoredState<{ boxes?: Boxes; comment?: string }>(inboxKey(item), {});
  const mutation = useAction();
  const isApproval = item.kind === "approval";
  const editing = typed.boxes !== undefined;
  const canEdit = isSummary(item.value) ? item.value.$summary.size <= MAX_INLINE_BYTES : item.value !== null;
  const value = async () => edited(typed.boxes ?? {}, await expandSummaries(item.value));

  const answer = (said: () => Promise<DecideRequest | ResolveRequest>) => () =>
    mutation.run(async () => {
      const body = { ...(await said()), step: item.step, path: item.path, comment: typed.comment };
      await post(`/runs/${item.run_id}/${isApproval ? "decide" : "resolve"}?whole=0`, body);
      await refreshInbox();
      setTyped(undefined);
      onAnswered?.();
    });
  // The second half of a double click would land on the next card, which has moved up into this one's place.
  const choice = (label: string, variant: string, onClick: () => void): ReactNode => (
    <Button size="xs" variant={variant} disabled={mutation.isPending} onClick={({ detail }) => detail < 2 && onClick()}>
      {label}
    </Button>
  );
  const startEditing = () =>
    mutation.run(async () => setTyped({ ...typed, boxes: boxesOf(await expandSummaries(item.value)) }));
  const stopEditing = () => setTyped({ comment: typed.comment });

  return (
    <article aria-label={item.message}>
      <CardBox
        icon={isApproval ? UserCheck : CircleHelp}
        tone={isApproval ? undefined : "warn"}
        title={isApproval ? item.message : "Did this write happen?"}
      >
        <Text size="xs" c="dimmed">
          {from && (
            <>
              <Anchor component={Link} href={`/runs/${item.run_id}`} inherit underline="always">
                {from}
              </Anchor>
              {" · "}
            </>
          )}
          {stepLabel(item, item.title)} · since {formatTime(item.since)}
          {item.due_at && ` · times out ${formatTime(item.due_at)}`}
        </Text>
        {!isApproval && (
          <div className="prose">
            {item.message} Look in the other system first: sending it again could do it twice.
          </div>
        )}
        {editing
          ? Object.entries(typed.boxes ?? {}).map(([name, text], place) => (
              <Textarea
                key={name}
                label={name}
                autosize
                autoFocus={place === 0}
                maxRows={14}
                styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
                value={text}
                onChange={(event) => setTyped({ ...typed, boxes: { ...typed.boxes, [name]: event.target.value } })}
              />
            ))
          : isApproval && item.value !== null && <ValueView value={item.value} />}
        <MailPreview preview={item.preview} />
        {Object.keys(item.inputs).length > 0 && (
          <Collapsible label="What the step read" open={!isApproval && !item.preview}>
            <NamedValues values={item.inputs} />
          </Collapsible>
        )}
        <RequireRole from="publisher" to="answer this">
          <TextInput
            aria-label="Comment"
            placeholder="Add a comment, if you like"
            size="xs"
            maxLength={2000}
            value={typed.comment ?? ""}
            onChange={(event) => setTyped({ ...typed, comment: event.target.value })}
          />
          <ErrorMessage>{mutation.error}</ErrorMessage>
          {isApproval ? (
            <Group gap={6}>
              {choice(
                editing ? "Approve with this value" : "Approve",
                "filled",
                answer(async () => ({ decision: "approved", ...(editing && { value: await value() }) })),
              )}
              {choice(
                "Reject",
                "default",
                answer(async () => ({ decision: "rejected" })),
              )}
              {editing && choice("Drop my edit", "subtle", stopEditing)}
              {!editing && canEdit && choice("Edit the value", "subtle", startEditing)}
            </Group>
          ) : (
            <Group gap={6}>
              {choice(
                "It happened",
                "default",
                answer(async () => ({
                  outcome: "done",
                  outputs: editing ? ((await value()) as ResolveRequest["outputs"]) : {},
                })),
              )}
              {choice(
                "Send it again",
                "default",
                answer(async () => ({ outcome: "retry" })),
              )}
              {choice(
                "Mark it failed",
                "default",
                answer(async () => ({ outcome: "failed" })),
              )}
              {editing
                ? choice("Drop my edit", "subtle", stopEditing)
                : choice("Fill in what it gave", "subtle", startEditing)}
            </Group>
          )}
        </RequireRole>
      </CardBox>
    </article>
  );
}

/** Shows an interrupted run. The buttons are omitted on the run's own page, which already has them. */
function Interrupted({ item, from }: { item: InboxItem; from?: string }) {
  const mutation = useAction();
  const choice = (label: string, route: string) => (
    <Button
      size="xs"
      variant="default"
      disabled={mutation.isPending}
      onClick={({ detail }) =>
        detail < 2 && mutation.run(() => post(`/runs/${item.run_id}/${route}`).then(refreshInbox))
      }
    >
      {label}
    </Button>
  );
  return (
    <article aria-label={item.message}>
      <CardBox icon={CirclePause} tone="warn" title="Should this run go on?">
        {from && (
          <Text size="xs" c="dimmed">
            <Anchor component={Link} href={`/runs/${item.run_id}`} inherit underline="always">
              {from}
            </Anchor>
            {` · started ${formatTime(item.since)}`}
          </Text>
        )}
        <div className="prose">{item.message}</div>
        {from && (
          <RequireRole from="builder" to="answer this">
            <ErrorMessage>{mutation.error}</ErrorMessage>
            <Group gap={6}>
              {choice("Resume it", "resume")}
              {choice("Cancel it", "cancel")}
            </Group>
          </RequireRole>
        )}
      </CardBox>
    </article>
  );
}
