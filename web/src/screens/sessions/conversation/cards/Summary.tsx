import { Button, Group, Text, TextInput } from "@mantine/core";
import { ShieldCheck } from "lucide-react";
import type { FormEvent } from "react";
import type { Need, SummaryCard } from "../../../../contract";
import { useHasRole } from "../../../../shared/auth/user";
import { OutdatedBadge, VerdictBadge } from "../../../../shared/runs/status";
import { useLatestCard, useOutdated } from "../../../../shared/session/cards";
import { send, useSending } from "../../../../shared/session/socket";
import { useOffer, useSession } from "../../../../shared/session/store";
import { StepLinks } from "../../../../shared/workflow/StepLinks";
import { CardBox } from "../../../../ui/CardBox";
import { count } from "../../../../ui/format";
import { BulletList } from "../../../../ui/Section";
import { useStoredState } from "../../../../ui/storage";
import { ModelNeeds } from "../../needs/ModelNeeds";
import { useReview } from "../../needs/needs";
import { SetupButtons } from "../../needs/SetupButtons";

function titleOf({ blockers, verdict, not_by, simulated }: SummaryCard, outdated: boolean, doubts: string[]) {
  if (outdated) return "Review";
  if (blockers.length > 0) return "Not ready to publish";
  return verdict === "passed" && not_by.length + simulated.length + doubts.length === 0
    ? "Ready to publish"
    : "Review before you publish";
}

export function Summary({ card, seq }: { card: SummaryCard; seq: number }) {
  const latest = useLatestCard("summary") === card;
  const outdated = useOutdated(card.hash);
  const followsTest = useSession(
    ({ cards }) => cards.findLast((frame) => frame.seq < seq)?.card.kind === "test_result",
  );
  const { needs, blockers } = useReview(card, latest);
  const publishes = useHasRole("publisher");
  const doubts = needs.filter(({ kind, optional }) => kind === "connection" && optional).map(({ reason }) => reason);
  const contained = card.reads.length + card.writes.length === 0;
  return (
    <CardBox
      icon={ShieldCheck}
      tone={blockers.length > 0 ? "warn" : undefined}
      title={titleOf({ ...card, blockers }, outdated, doubts)}
      badges={
        <>
          <OutdatedBadge hash={card.hash} />
          <VerdictBadge verdict={card.verdict} />
        </>
      }
    >
      <div>
        {!followsTest && <div className="prose">{card.headline}</div>}
        <Text fz={13} c="dimmed">
          {card.title} · {count(card.steps, "step")}
          {contained && " · reads and changes nothing outside"}
        </Text>
      </div>
      <BulletList title="It reads from" items={card.reads} />
      <BulletList title="It changes" color="var(--warn)" items={card.writes} />
      <StepLinks label="Only simulated so far:" ids={card.simulated} />
      <StepLinks label="Reached by no example:" ids={card.unreached} />
      <BulletList title="Before it can be published" color="var(--bad)" items={blockers} />
      <BulletList title="It may fail when it runs" color="var(--warn)" items={doubts} />
      {card.not_by.length > 0 && (
        <BulletList
          title="It needs a second person"
          color="var(--warn)"
          items={[`A publisher other than ${card.not_by.join(" or ")} must approve this draft here.`]}
        />
      )}
      {latest && !publishes && card.not_by.length === 0 && (
        <Text size="sm" c="dimmed">
          Only a publisher can publish it.
        </Text>
      )}
      {latest && !outdated && (
        <>
          <AddressNeeds needs={card.needs} />
          <SetupButtons needs={needs} />
          <ModelNeeds needs={card.needs} />
        </>
      )}
    </CardBox>
  );
}

/** Shows a field for each sample address in the draft. Addresses inside a skill cannot be changed here. */
function AddressNeeds({ needs }: { needs: Need[] }) {
  const own = useSession((state) => state.canvas?.draft.sample_addresses);
  const isOffered = useOffer("set_address") !== undefined;
  if (!useHasRole("builder") || !isOffered) return null;
  return needs
    .filter(({ kind, name }) => kind === "address" && own?.includes(name))
    .map(({ name }) => <AddressField key={name} sample={name} />);
}

function AddressField({ sample }: { sample: string }) {
  const [url, setUrl] = useStoredState(`${useSession((state) => state.id)}:address:${sample}`, "");
  const sending = useSending();

  function submit(event: FormEvent) {
    event.preventDefault();
    send({ kind: "set_address", sample, url });
  }

  return (
    <Group component="form" gap={6} align="end" onSubmit={submit}>
      <TextInput
        flex="1 1 220px"
        label="Your address"
        description={`In the place of ${sample}`}
        placeholder="https://"
        inputMode="url"
        value={url}
        onChange={(event) => setUrl(event.target.value)}
      />
      <Button type="submit" disabled={sending || !url.trim()}>
        Use this address
      </Button>
    </Group>
  );
}
