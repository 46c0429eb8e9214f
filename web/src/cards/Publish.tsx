import { Button, Group, Text } from "@mantine/core";
import { Play, Rocket } from "lucide-react";
import { Only } from "../access/Only";
import { openPanel } from "../builder/view";
import type { PublishCard, Version } from "../contract";
import { DoorSwitch } from "../publishing/Doors";
import { NewKey } from "../publishing/Keys";
import { usePublication, useVersions } from "../publishing/live";
import { OnlyFromHere } from "../publishing/parts";
import { useNewest } from "../session/cards";
import { usePast } from "../session/store";
import { Section } from "../ui/Section";
import { VerdictBadge } from "../ui/VerdictBadge";
import { Shell } from "./parts/Shell";

export function Publish({ card }: { card: PublishCard }) {
  const latest = useNewest("publish") === card;
  const past = usePast();
  const versions = useVersions(latest && !past).fetched.data?.versions;
  const known = versions?.some(({ number }) => number === card.version);
  const live = versions?.find((version) => version.live);
  const isLive = latest && (past || !known || live?.number === card.version);
  return (
    <Shell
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
            <Only from="publisher">
              <ForPublishers path={`/workflows/${card.workflow_id}`} live={live} />
            </Only>
          )}
          <OnlyFromHere />
        </>
      )}
    </Shell>
  );
}

function ForPublishers({ path, live }: { path: string; live: Version }) {
  const publication = usePublication(path).data;
  const schedule = publication?.schedule;
  return (
    <>
      {live.chat && publication && <DoorSwitch kind="chat" path={path} publication={publication} />}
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
