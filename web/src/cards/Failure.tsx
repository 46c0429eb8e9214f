import { Button, Group, Text } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import { openPanel } from "../builder/view";
import { focusComposer } from "../chat/focus";
import type { ErrorCard } from "../contract";
import { useHasFailed, useInLastTurn } from "../session/cards";
import { useOffer, usePast } from "../session/store";
import { Section } from "../ui/Section";
import { Faults } from "./parts/Faults";
import { ModelFailed } from "./parts/ModelFailed";
import { OfferModel } from "./parts/OfferModel";
import { RunAgain } from "./parts/RunAgain";
import { Shell } from "./parts/Shell";

export function Failure({ card, seq }: { card: ErrorCard; seq: number }) {
  const isLatest = useInLastTurn(seq);
  const canChange = useOffer("continue_adjusting") !== undefined;
  const past = usePast();
  const hasFailed = useHasFailed();
  const isStuck = isLatest && canChange && !past && hasFailed && card.faults.length > 0;
  return (
    <Shell icon={CircleAlert} tone="bad" title={card.title}>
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
        {isStuck && <WaysOn />}
      </Section>
    </Shell>
  );
}

/** After a failed test that has no repair. */
function WaysOn() {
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
      <OfferModel>With no model, only misspelt names are repaired.</OfferModel>
    </>
  );
}
