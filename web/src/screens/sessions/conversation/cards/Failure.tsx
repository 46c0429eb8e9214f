import { Button, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { CircleAlert } from "lucide-react";
import { Link } from "wouter";
import { apiQuery, useAction } from "../../../../api/query";
import type { ErrorCard, RunDetail } from "../../../../contract";
import { RequireRole, useIsAllowed } from "../../../../shared/auth/user";
import { chooseModel, modelsQuery } from "../../../../shared/resources/queries";
import { RunOnLive } from "../../../../shared/runs/RunOnLive";
import { useHasFailed, useInLastTurn } from "../../../../shared/session/cards";
import { send, useSending } from "../../../../shared/session/socket";
import { useOffer, usePast, useSession } from "../../../../shared/session/store";
import { openPanel } from "../../../../shared/session/view";
import { Faults } from "../../../../shared/workflow/StepLinks";
import { CardBox } from "../../../../ui/CardBox";
import { Section } from "../../../../ui/Section";
import { ErrorMessage } from "../../../../ui/States";
import { ConnectModelHint } from "../../needs/ModelNeeds";
import { focusComposer } from "../focus";
import { retryOf } from "./retry";

export function Failure({ card, seq }: { card: ErrorCard; seq: number }) {
  const isLatest = useInLastTurn(seq);
  const canChange = useOffer("continue_adjusting") !== undefined;
  const past = usePast();
  const hasFailed = useHasFailed();
  const isStuck = isLatest && canChange && !past && hasFailed && card.faults.length > 0;
  return (
    <CardBox icon={CircleAlert} tone="bad" title={card.title}>
      {!card.faults.some(({ message }) => card.message.endsWith(message)) && (
        <div className="prose">{card.message}</div>
      )}
      <Faults faults={card.faults} />
      <Text fz={13} c="dimmed">
        {card.unchanged}
      </Text>
      <Section title="What you can do">
        {card.next}
        {card.model_failed && <ModelFailed seq={seq} />}
        {card.rerun && !past && <RunAgain runId={card.rerun} />}
        {isStuck && <NextSteps />}
      </Section>
    </CardBox>
  );
}

/** Shows what the user can do after a failed test that has no repair. */
function NextSteps() {
  return (
    <>
      <Group gap={6}>
        <Button size="xs" onClick={focusComposer}>
          Say what to change
        </Button>
        <Button size="xs" variant="default" onClick={() => openPanel("examples")}>
          Edit the examples
        </Button>
      </Group>
      <ConnectModelHint>With no model, only misspelt names are repaired.</ConnectModelHint>
    </>
  );
}

/** Offers a retry after a model failed. The planner changes only if the user chooses to plan offline. */
function ModelFailed({ seq }: { seq: number }) {
  const cards = useSession((state) => state.cards);
  const offers = useSession((state) => state.session?.offers);
  const offline = useQuery(modelsQuery).data?.offline;
  const sending = useSending();
  const mutation = useAction();
  const action = retryOf(cards, seq, offers ?? []);
  if (!useIsAllowed(action?.kind ?? "") || !action) return null;

  const goOffline = () => mutation.run(() => chooseModel({ offline: true }).then(() => send(action)));
  return (
    <>
      <Group gap={6}>
        <Button size="xs" disabled={sending} onClick={() => send(action)}>
          Try again
        </Button>
        <RequireRole from="admin">
          {!offline && (
            <Button size="xs" variant="default" disabled={sending} loading={mutation.isPending} onClick={goOffline}>
              Plan offline instead
            </Button>
          )}
          <Button size="xs" variant="subtle" color="gray" component={Link} href="/settings">
            Model settings
          </Button>
        </RequireRole>
      </Group>
      <ErrorMessage>{mutation.error}</ErrorMessage>
    </>
  );
}

/** A draft run cannot be repeated on the live version, because that version's writes are real. */
function RunAgain({ runId }: { runId: string }) {
  const run = useQuery(apiQuery<RunDetail>(`/runs/${runId}?whole=0`)).data?.run;
  if (!run) return null;
  return (
    <Group gap={6}>
      <RequireRole from="builder">{run.version !== null && <RunOnLive run={run} />}</RequireRole>
      <Button size="xs" variant="default" component={Link} href={`/runs/${runId}`}>
        Open the run
      </Button>
    </Group>
  );
}
