import { Stack, Text } from "@mantine/core";
import type { Need } from "../../../contract";
import { StepLink, StepLinks } from "../../../shared/workflow/StepLinks";
import { usePlaceholders } from "../../../shared/workflow/steps";
import { BulletList } from "../../../ui/Section";

const MAX_LINKS = 6;

/** Lists the unmet needs that prevent publishing. */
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
          label={steps.length > MAX_LINKS ? `For ${steps.length} steps, such as` : "For"}
          ids={steps.slice(0, MAX_LINKS)}
        />
      </Stack>
    ));
  return <BulletList title={title} color="var(--warn)" items={[...placeholders, ...others]} />;
}
