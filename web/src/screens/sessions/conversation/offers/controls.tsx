// Controls for the offers that need input first, or whose button depends on the cards.

import { Button, Checkbox, NativeSelect, Text, TextInput } from "@mantine/core";
import { useDidUpdate } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { flushSync } from "react-dom";
import { apiQuery, refresh } from "../../../../api/query";
import type { Offer, RevertPreview } from "../../../../contract";
import { useMe } from "../../../../shared/auth/user";
import { useHasFailed, useLatestCard } from "../../../../shared/session/cards";
import { send } from "../../../../shared/session/socket";
import { composerKey } from "../../../../shared/session/start";
import { useOffer, useSession } from "../../../../shared/session/store";
import { Confirm } from "../../../../ui/Dialog";
import { BulletList } from "../../../../ui/Section";
import { ErrorMessage } from "../../../../ui/States";
import { useStoredState } from "../../../../ui/storage";
import { useReview } from "../../needs/needs";
import { useResourceChoices } from "../../needs/resourceChoices";
import { FORM_ACTIONS } from "../cards/ActiveForm";
import { focusComposer } from "../focus";
import { OfferButton } from "./OfferButton";

export interface OfferProps {
  offer: Offer;
}

/** Stores the user's input for one subject, such as one plan, across reloads. */
function useAnswer<Value>(offer: Offer, subject: string | undefined, initial: Value) {
  return useStoredState(`${useSession((state) => state.id)}:${offer.action}:${subject}`, initial);
}

/** Copies a stopped or refused goal back into the composer. */
export function EditGoal() {
  const said = useLatestCard("user")?.text;
  const [typed, type] = useStoredState(composerKey(useSession((state) => state.id)), "");
  if (!said || typed) return null;
  function edit() {
    flushSync(() => type(said));
    focusComposer();
  }
  return (
    <Button variant="default" size="compact-md" fz={13} h={34} px={8} onClick={edit}>
      Edit your goal
    </Button>
  );
}

export function SubmitForm({ offer }: OfferProps) {
  const card = useLatestCard("form");
  const live = card && FORM_ACTIONS[card.purpose] === offer.action;
  return <OfferButton offer={offer} form={live ? offer.action : undefined} />;
}

export function ApprovePlan({ offer }: OfferProps) {
  const plan = useLatestCard("plan");
  const [waive, setWaive] = useAnswer(offer, plan?.hash, false);
  if (!plan?.needs_waiver) return <OfferButton offer={offer} />;
  return (
    <>
      <Checkbox
        className="offer-field"
        label="I have read what this plan leaves out or warns of, and want it anyway"
        checked={waive}
        onChange={(event) => setWaive(event.target.checked)}
      />
      <OfferButton offer={offer} fields={{ waive }} disabled={!waive} />
    </>
  );
}

export function PublishWorkflow({ offer: plain }: OfferProps) {
  const summary = useLatestCard("summary");
  const myName = useMe()?.user?.name ?? "";
  const label = summary?.not_by.includes(myName) ? "Ask to publish" : "Approve and publish";
  const offer = summary?.not_by.length ? { ...plain, label } : plain;
  const [waiver, setWaiver] = useAnswer(offer, summary?.hash, "");
  if (useReview(summary).blockers.length > 0) {
    return (
      <>
        <Text className="offer-field" fz={13} c="dimmed">
          To publish, put right what the review lists, then run the test again.
        </Text>
        <OfferButton offer={offer} disabled />
      </>
    );
  }
  if (!summary?.needs_waiver) return <OfferButton offer={offer} />;
  return (
    <>
      <TextInput
        className="offer-field"
        label="Why publish without a passed test?"
        placeholder="The reason is recorded with the version"
        value={waiver}
        onChange={(event) => setWaiver(event.target.value)}
      />
      <OfferButton offer={offer} fields={{ waiver }} disabled={!waiver.trim()} />
    </>
  );
}

export function AcceptLearning({ offer }: OfferProps) {
  const suggested = useLatestCard("build_learning")?.name ?? "";
  const [name, setName] = useAnswer(offer, suggested, suggested);
  return (
    <>
      <TextInput
        className="offer-field"
        label="Skill name"
        value={name}
        onChange={(event) => setName(event.target.value.replaceAll(" ", "-"))}
      />
      <OfferButton offer={offer} fields={{ name: name && name !== suggested ? name : null }} />
    </>
  );
}

export function ConfirmResources({ offer }: OfferProps) {
  const resources = useLatestCard("resource_select")?.resources ?? [];
  const skills = resources.filter(({ kind }) => kind === "skill").map(({ name }) => name);
  const [skill, setSkill] = useAnswer(offer, skills.join(), "");
  const { choices, open, preferAudited, setPreferAudited } = useResourceChoices(resources);
  const conflict_policy = preferAudited ? "prefer_audited" : "ask";
  const starts = [
    { value: "", label: "The new plan" },
    ...skills.map((name) => ({ value: name, label: `The skill ${name}` })),
  ];
  return (
    <>
      {skills.length > 0 && (
        <NativeSelect
          className="offer-field"
          label="Start from"
          data={starts}
          value={skill}
          onChange={(event) => setSkill(event.target.value)}
        />
      )}
      {open.length > 0 && (
        <Checkbox
          className="offer-field"
          label="Where several fit, use the audited one"
          checked={preferAudited}
          onChange={(event) => setPreferAudited(event.target.checked)}
        />
      )}
      <OfferButton
        offer={offer}
        fields={{ skill: skill || null, choices, conflict_policy }}
        disabled={open.length > 0 && !preferAudited && !skill}
      />
    </>
  );
}

/** The server always offers `fix`, for failed runs. This button appears only when the draft has something to fix. */
export function Fix({ offer }: OfferProps) {
  const hasProblems = useSession((state) => Boolean(state.canvas?.problems.length));
  const hasFailed = useHasFailed();
  const hasRepair = useOffer("approve_repair") !== undefined;
  return (hasFailed || hasProblems) && !hasRepair ? <OfferButton offer={offer} /> : null;
}

/** The button is not primary just after a failed test, and is hidden while new results await a decision. */
export function RunTest({ offer }: OfferProps) {
  const hasFailed = useHasFailed();
  const asksAboutResults = useOffer("accept_outputs") !== undefined;
  return asksAboutResults ? null : <OfferButton offer={{ ...offer, primary: offer.primary && !hasFailed }} />;
}

/** Asks for confirmation, unless the revert would only discard the plan that was just built. */
export function Revert({ offer }: OfferProps) {
  const canvas = useSession((state) => state.canvas);
  const onlyThePlan = useLatestCard("plan")?.hash === canvas?.hash;
  const [asking, setAsking] = useState(false);
  return (
    <>
      <OfferButton
        offer={offer}
        fields={{ revision: canvas?.revision ?? null }}
        ask={onlyThePlan ? undefined : () => setAsking(true)}
      />
      {asking && <Question revision={canvas?.revision} onClose={() => setAsking(false)} />}
    </>
  );
}

function Question({ revision, onClose }: { revision?: number; onClose: () => void }) {
  const query = apiQuery<RevertPreview>(`/sessions/${useSession((state) => state.id)}/revert`);
  const { data, error } = useQuery(query);
  useDidUpdate(() => void refresh(query), [revision]);
  if (!data && !error) return null;
  return (
    <Confirm
      title="Revert to the last checkpoint?"
      label="Revert it all"
      work={() => send({ kind: "revert", revision: data?.revision ?? revision ?? null })}
      onClose={onClose}
    >
      <ErrorMessage>{error?.message}</ErrorMessage>
      <BulletList title="This will go" items={data?.losses ?? []} />
      <Text size="sm">
        {data?.losses.length === 0 && "Nothing has changed since. "}
        {data?.empties && <b>The canvas will be empty. </b>}
        Redo brings it all back. To take back only the last edit, use Undo on the canvas.
      </Text>
    </Confirm>
  );
}
