import { Anchor, Button, Group, Text, Textarea, TextInput } from "@mantine/core";
import { CircleHelp, UserCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { Only } from "../access/Only";
import { useTask } from "../api/hooks";
import { post } from "../api/http";
import { Shell } from "../cards/parts/Shell";
import type { DecideRequest, InboxItem, ResolveRequest } from "../contract";
import { placeOf } from "../history/words";
import { useKept } from "../session/kept";
import { Fold } from "../ui/Fold";
import { Problem } from "../ui/States";
import { moment } from "../ui/words";
import { NamedValues } from "../values/NamedValues";
import { EASY_BYTES, isSummary, whole } from "../values/summaries";
import { ValueView } from "../values/ValueView";
import { type Boxes, boxesOf, edited } from "./edits";
import { Interrupted } from "./Interrupted";
import { inbox } from "./store";

export const keyOf = ({ run_id, step, path, since }: InboxItem) => `${run_id}:${step}:${path}:${since}`;

interface Props {
  item: InboxItem;
  /** The workflow's title; with it, the card links to its run. */
  from?: string;
  onAnswered?: () => void;
}

export const Waiting = (props: Props) =>
  props.item.kind === "interrupted" ? <Interrupted {...props} /> : <Question {...props} />;

/** An approval, or a write whose outcome is unknown, with the ways to answer it. */
function Question({ item, from, onAnswered }: Props) {
  const [typed, setTyped] = useKept<{ boxes?: Boxes; comment?: string }>(keyOf(item), {});
  const task = useTask();
  const isApproval = item.kind === "approval";
  const editing = typed.boxes !== undefined;
  const canEdit = isSummary(item.value) ? item.value.$summary.size <= EASY_BYTES : item.value !== null;
  const value = async () => edited(typed.boxes ?? {}, await whole(item.value));

  const answer = (said: () => Promise<DecideRequest | ResolveRequest>) => () =>
    task.start(async () => {
      const body = { ...(await said()), step: item.step, path: item.path, comment: typed.comment };
      await post(`/runs/${item.run_id}/${isApproval ? "decide" : "resolve"}?whole=0`, body);
      await inbox.reload();
      setTyped(undefined);
      onAnswered?.();
    });
  // The second half of a double click would land on the next card, which has moved up into this one's place.
  const choice = (label: string, variant: string, onClick: () => void): ReactNode => (
    <Button size="xs" variant={variant} disabled={task.working} onClick={({ detail }) => detail < 2 && onClick()}>
      {label}
    </Button>
  );
  const startEditing = () => task.start(async () => setTyped({ ...typed, boxes: boxesOf(await whole(item.value)) }));
  const stopEditing = () => setTyped({ comment: typed.comment });

  return (
    <article aria-label={item.message}>
      <Shell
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
          {placeOf(item, item.title)} · since {moment(item.since)}
          {item.due_at && ` · times out ${moment(item.due_at)}`}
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
        {Object.keys(item.inputs).length > 0 && (
          <Fold label="What the step read" open={!isApproval}>
            <NamedValues values={item.inputs} />
          </Fold>
        )}
        <Only from="publisher" to="answer this">
          <TextInput
            aria-label="Comment"
            placeholder="Add a comment, if you like"
            size="xs"
            maxLength={2000}
            value={typed.comment ?? ""}
            onChange={(event) => setTyped({ ...typed, comment: event.target.value })}
          />
          <Problem>{task.error}</Problem>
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
        </Only>
      </Shell>
    </article>
  );
}
