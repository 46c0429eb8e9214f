import { Button, Text } from "@mantine/core";
import { Play, Rocket } from "lucide-react";
import { openPanel } from "../builder/view";
import type { PublishCard } from "../contract";
import { useNewest } from "../session/cards";
import { usePast } from "../session/store";
import { Section } from "../ui/Section";
import { VerdictBadge } from "../ui/VerdictBadge";
import { Shell } from "./parts/Shell";

export function Publish({ card }: { card: PublishCard }) {
  const latest = useNewest("publish") === card;
  const past = usePast();
  return (
    <Shell
      icon={Rocket}
      tone="good"
      title={`Version ${card.version} ${latest ? "is live" : "was published"}`}
      badges={<VerdictBadge verdict={card.verdict} />}
    >
      {card.waiver && <Section title="Published without a passed test, because">{card.waiver}</Section>}
      {latest && !past && (
        <>
          <Text size="sm">Run {card.name} on new data from this page, or call it from your own code.</Text>
          <Button variant="light" w="fit-content" leftSection={<Play size={15} />} onClick={() => openPanel("run")}>
            Run it on new data
          </Button>
        </>
      )}
    </Shell>
  );
}
