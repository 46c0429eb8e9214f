import { Stack, Text } from "@mantine/core";
import { StepLink, StepLinks } from "../cards/parts/StepLinks";
import type { Need } from "../contract";
import { usePlaceholders } from "../step/find";
import { Points } from "../ui/Section";

const MOST_LINKS = 6;

/** What keeps the draft from being published, apart from its test. */
export function NeedList({ title, needs }: { title: string; needs: Need[] }) {
  const placeholders = usePlaceholders().map(({ id, reason }) => (
    <Text key={id} size="sm" className="prose" component="div">
      <StepLink id={id} /> is a placeholder. {reason}
    </Text>
  ));
  const others = needs
    .filter(({ kind, optional }) => kind !== "placeholder" && !optional)
    .map(({ kind, name, reason, steps }) => (
      <Stack key={kind + name} gap={0}>
        {kind !== "model" ? reason : name === "any" ? "No model is connected." : `No model is saved as ${name}.`}
        <StepLinks
          label={steps.length > MOST_LINKS ? `For ${steps.length} steps, such as` : "For"}
          ids={steps.slice(0, MOST_LINKS)}
        />
      </Stack>
    ));
  return <Points title={title} color="var(--warn)" items={[...placeholders, ...others]} />;
}
