import { Button, Group, Text } from "@mantine/core";
import { Play, Rocket } from "lucide-react";
import type { PublishCard, Version } from "../../../../contract";
import { RequireRole } from "../../../../shared/auth/user";
import { VerdictBadge } from "../../../../shared/runs/status";
import { useLatestCard } from "../../../../shared/session/cards";
import { usePast } from "../../../../shared/session/store";
import { openPanel } from "../../../../shared/session/view";
import { CardBox } from "../../../../ui/CardBox";
import { Section } from "../../../../ui/Section";
import { EndpointSwitch } from "../../panels/publish/EndpointSwitch";
import { NewKey } from "../../panels/publish/Keys";
import { LocalhostWarning, usePublication, useVersions } from "../../panels/publish/publication";

export function Publish({ card }: { card: PublishCard }) {
  const latest = useLatestCard("publish") === card;
  const past = usePast();
  const versions = useVersions(latest && !past).fetched.data?.versions;
  const known = versions?.some(({ number }) => number === card.version);
  const live = versions?.find((version) => version.live);
  const isLive = latest && (past || !known || live?.number === card.version);
  return (
    <CardBox
      icon={Rocket}
      tone="good"
      title={`Version ${card.version} ${isLive ? "is live" : "was published"}`}
      badges={<VerdictBadge verdict={card.verdict} />}
    >
      {card.waiver && <Section title="Published without a passed test, because">{card.waiver}</Section>}
      {latest && !past && (
        <>
          <Text size="sm">
            {!isLive && (live ? `Version ${live.number} is live now. ` : "No version is live now. ")}
            {live?.chat
              ? "People can talk to it on a page of its own, or through your code."
              : "Run it from this page, your own code, a form, a webhook or a schedule."}
          </Text>
          <Group gap="xs">
            {!live?.chat && (
              <Button variant="light" leftSection={<Play size={15} />} onClick={() => openPanel("run")}>
                Run it on new data
              </Button>
            )}
            <Button variant="default" onClick={() => openPanel("publish")}>
              Share or schedule it
            </Button>
          </Group>
          {live && (
            <RequireRole from="publisher">
              <ForPublishers path={`/workflows/${card.workflow_id}`} live={live} />
            </RequireRole>
          )}
          <LocalhostWarning />
        </>
      )}
    </CardBox>
  );
}

function ForPublishers({ path, live }: { path: string; live: Version }) {
  const publication = usePublication(path).data;
  const schedule = publication?.schedule;
  return (
    <>
      {live.chat && publication && <EndpointSwitch kind="chat" path={path} publication={publication} />}
      {schedule && (
        <Text size="sm" c={schedule.problem ? "var(--warn)" : undefined}>
          Its schedule: {schedule.next.words}, {schedule.zone}.
          {schedule.problem && ` It cannot start a run yet. ${schedule.problem}`}
        </Text>
      )}
      <NewKey path={path} version={live} label="Get a key and a curl line" />
    </>
  );
}
