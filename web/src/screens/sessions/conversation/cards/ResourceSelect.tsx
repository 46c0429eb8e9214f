import { Alert, Badge, Box, Group, Radio, Stack, Text } from "@mantine/core";
import { Blocks } from "lucide-react";
import { useEffect, useState } from "react";
import type { Resource, ResourceSelectCard } from "../../../../contract";
import { useHasRole } from "../../../../shared/auth/user";
import { RESOURCE_NAMES, RESOURCE_STATES } from "../../../../shared/resources/labels";
import { useLatestCard } from "../../../../shared/session/cards";
import { send } from "../../../../shared/session/socket";
import { useOffer, usePast, useSession } from "../../../../shared/session/store";
import { CardBox, CardLine } from "../../../../ui/CardBox";
import { AddResource } from "../../needs/AddResource";
import { useNeedsSince, usePlanNeeds } from "../../needs/needs";
import { groupByWant, useResourceChoices } from "../../needs/resourceChoices";
import { type RequiredResource, SetupDialog } from "../../needs/SetupDialog";

const statesOf = (resources: Resource[]) =>
  resources
    .flatMap(({ want, name, state, audited, reason }) => (want ? [want, name, state, audited, reason] : []))
    .join();

export function ResourceSelect({ card, seq }: { card: ResourceSelectCard; seq: number }) {
  const offered = useOffer("confirm_resources") !== undefined;
  const past = usePast();
  const newest = useLatestCard("resource_select") === card;
  const waiting = newest && offered && !past;
  const renewed = useSession(({ cards }) => cards.find((frame) => frame.seq > seq)?.card.kind === "resource_select");
  const { choices, choose, open } = useResourceChoices(card.resources);
  const onlySkills = card.resources.every(({ want }) => !want);
  const [adding, setAdding] = useState<RequiredResource>();
  const now = usePlanNeeds(waiting, seq)?.resources;
  const since = useNeedsSince(seq, newest && !offered);
  const isMet = ({ kind, name, state }: Resource) =>
    state === "missing" && since !== undefined && !since.some((need) => need.kind === kind && need.name === name);
  // Refreshing the card would close an open dialog, so wait until the dialog is closed.
  const renews = useHasRole("builder") && !adding && now !== undefined && statesOf(now) !== statesOf(card.resources);
  useEffect(() => {
    if (renews) send({ kind: "refresh_resources" });
  }, [renews]);
  if (renewed) return null;
  if (card.resources.length === 0)
    return <CardLine icon={Blocks}>This plan needs nothing from your workspace.</CardLine>;
  return (
    <CardBox icon={Blocks} title={onlySkills ? "A saved skill may fit" : "What this plan needs"}>
      {groupByWant(card.resources).map(([want, candidates]) => (
        <Stack key={want} gap="xs" role="group" aria-label={candidates[0] && RESOURCE_NAMES[candidates[0].kind]}>
          {candidates.map((one) => (
            <Group key={one.name} gap="xs" wrap="nowrap" align="flex-start" component="label">
              {waiting && want && candidates.length > 1 && (
                <Radio
                  size="xs"
                  mt={3}
                  name={want}
                  aria-label={one.name}
                  checked={want in choices ? choices[want] === one.name : one.chosen}
                  onChange={() => choose(want, one.name)}
                />
              )}
              <ResourceRow resource={one} met={isMet(one)} />
            </Group>
          ))}
          {waiting && want && candidates[0] && <AddResource best={candidates[0]} onSetUp={setAdding} />}
        </Stack>
      ))}
      {waiting && onlySkills && (
        <Text size="xs" c="dimmed">
          Continue with the new plan, or choose a skill below to start from.
        </Text>
      )}
      {waiting && card.resources.some(({ state }) => state === "missing") && (
        <Text size="xs" c="dimmed">
          You can continue now and add what is missing later. Until then, a test simulates it.
        </Text>
      )}
      {waiting && open.length > 0 && (
        <Alert p="xs" color="yellow" role="status">
          {card.questions.join(" ")}
        </Alert>
      )}
      {adding && <SetupDialog wanted={adding} onClose={() => setAdding(undefined)} />}
    </CardBox>
  );
}

function ResourceRow({ resource: { kind, name, reason, state, audited }, met }: { resource: Resource; met: boolean }) {
  return (
    <>
      <Box flex={1} miw={0}>
        <Text size="sm" fw={550} className="prose">
          {kind === "model" && name === "any" ? "A model" : `${RESOURCE_NAMES[kind]}: ${name}`}
        </Text>
        <Text fz={13} c="dimmed" className="prose">
          {!met && reason}
        </Text>
      </Box>
      <Stack gap={4} align="flex-end" flex="none">
        {met ? (
          <Badge>No longer missing</Badge>
        ) : (
          <Badge color={RESOURCE_STATES[state].color}>{RESOURCE_STATES[state].label}</Badge>
        )}
        {audited && <Badge>Audited</Badge>}
      </Stack>
    </>
  );
}
