import { Badge, Group, Stack, Text } from "@mantine/core";
import { MessageCircleQuestion, Wrench } from "lucide-react";
import type { CSSProperties } from "react";
import type { ChangeSetCard, Example, Workflow } from "../../../../contract";
import { exampleName } from "../../../../shared/examples/ExampleView";
import { VerdictBadge } from "../../../../shared/runs/status";
import { useLatestCard } from "../../../../shared/session/cards";
import { useOffer, useSession } from "../../../../shared/session/store";
import { isEqual } from "../../../../shared/values/json";
import { MismatchContext, ValueView } from "../../../../shared/values/ValueView";
import { Changes } from "../../../../shared/workflow/Changes";
import { CardBox } from "../../../../ui/CardBox";
import { Collapsible } from "../../../../ui/Collapsible";
import { count } from "../../../../ui/format";
import { Section } from "../../../../ui/Section";

const RISK_COLORS = { low: "gray", medium: "yellow", high: "red" };

export function ChangeSet({ card }: { card: ChangeSetCard }) {
  const asked = useOffer("accept_outputs")?.arguments.hash === card.hash;
  const waiting = useSession(({ session }) =>
    session?.offers.some((offer) => offer.arguments.hash === card.hash && offer.action === "approve_repair"),
  );
  const canvas = useSession((state) => state.canvas);
  if (asked && canvas?.ghost) {
    return (
      <CardBox icon={MessageCircleQuestion} tone="warn" title={card.reason}>
        <NewResults draft={canvas.draft} proposed={canvas.ghost} />
      </CardBox>
    );
  }
  if (card.revision !== null) {
    return (
      <Collapsible label={`${card.reason} · ${count(card.changes.length, "change")}`}>
        <div className="prose">{card.summary}</div>
        <Changes changes={card.changes} />
      </Collapsible>
    );
  }
  return (
    <CardBox
      icon={Wrench}
      title={card.reason}
      badges={waiting && <Badge color={RISK_COLORS[card.risk]}>Proposed · {card.risk} risk</Badge>}
    >
      <Changes changes={card.changes} />
      {card.proof && (
        <Group gap="xs" fz={13} c="dimmed">
          Tried on your examples: <VerdictBadge verdict={card.proof} />
        </Group>
      )}
    </CardBox>
  );
}

const NOT_AN_ERROR = { "--bad": "var(--warn)", "--bad-tint": "var(--warn-tint)" } as CSSProperties;

const expected = ({ expect, calls }: Example): Record<string, unknown> => ({ ...expect, ...(calls && { calls }) });

/** Compares each outdated example's expected result with the changed workflow's result. */
function NewResults({ draft, proposed }: { draft: Workflow; proposed: Workflow }) {
  const results = useLatestCard("test_result")?.report.results;
  return draft.examples.map((example, index) => {
    const [old, fresh] = [expected(example), expected(proposed.examples[index] ?? example)];
    const names = Object.keys({ ...old, ...fresh }).filter((name) => !isEqual(old[name], fresh[name]));
    const paths = results?.find((result) => result.index === index)?.mismatches.map(({ path }) => path);
    return names.map((name) => (
      <Stack key={`${index}:${name}`} gap={4}>
        <Text size="sm" fw={600}>
          {exampleName(example.name, index)} · {name}
        </Text>
        <MismatchContext value={new Set(paths)}>
          <div className="side-by-side" style={NOT_AN_ERROR}>
            <Section title="Expected until now">
              <ValueView value={old[name]} path={name} />
            </Section>
            <Section title="After your change" color="var(--brand)">
              <ValueView value={fresh[name]} path={name} />
            </Section>
          </div>
        </MismatchContext>
      </Stack>
    ));
  });
}
