import { Text } from "@mantine/core";
import { GraduationCap } from "lucide-react";
import type { BuildLearningCard } from "../contract";
import { Parameters, parametersInWords } from "../skills/Parameters";
import { count } from "../ui/words";
import { Line, Shell } from "./parts/Shell";

export function BuildLearning({ card }: { card: BuildLearningCard }) {
  const contents = `${count(card.steps, "step")} and ${count(card.examples, "example")}`;
  if (card.saved_version !== null) {
    return (
      <Line icon={GraduationCap}>
        Saved as the skill “{card.name}”, version {card.saved_version}, with {contents}.{" "}
        {card.parameters.length > 0 ? `Its parameters: ${parametersInWords(card.parameters)}.` : card.unlifted}
      </Line>
    );
  }
  return (
    <Shell icon={GraduationCap} title="Keep this as a skill?">
      <Text size="sm">Its {contents} would be used to build similar goals, with no model.</Text>
      <Parameters parameters={card.parameters} />
    </Shell>
  );
}
