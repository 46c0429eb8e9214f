import { Text } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import type { ErrorCard } from "../contract";
import { Section } from "../ui/Section";
import { Faults } from "./parts/Faults";
import { ModelFailed } from "./parts/ModelFailed";
import { Shell } from "./parts/Shell";

export function Failure({ card, seq }: { card: ErrorCard; seq: number }) {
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
      </Section>
    </Shell>
  );
}
