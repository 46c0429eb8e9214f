import { Button, Group, Text } from "@mantine/core";
import { FolderOpen } from "lucide-react";
import type { Need, OpenedCard } from "../../../../contract";
import { RequireRole } from "../../../../shared/auth/user";
import { ConnectModel } from "../../../../shared/resources/ConnectModel";
import { useSession } from "../../../../shared/session/store";
import { titleOf } from "../../../../shared/workflow/kinds";
import { Faults } from "../../../../shared/workflow/StepLinks";
import { usePlaceholders } from "../../../../shared/workflow/steps";
import { CardBox } from "../../../../ui/CardBox";
import { Collapsible } from "../../../../ui/Collapsible";
import { count } from "../../../../ui/format";
import { BulletList } from "../../../../ui/Section";
import { NeedList } from "../../needs/NeedList";
import { useNeeds } from "../../needs/needs";
import { SetupButtons } from "../../needs/SetupButtons";
import { askToReplace } from "../focus";

const MAX_REMARKS = 4;

/** Shows what an opened file contained. Its needs are fetched live, so the list shrinks as they are met. */
export function Opened({ card }: { card: OpenedCard }) {
  const needs = useNeeds();
  const problems = useSession((state) => state.canvas?.problems) ?? [];
  const facts = [
    card.is_chat ? "A chat workflow" : "A workflow",
    count(card.steps, "step"),
    card.placeholders > 0 && count(card.placeholders, "placeholder"),
    card.notes > 0 && count(card.notes, "note"),
  ];
  const [remarks, more] = [card.remarks.slice(0, MAX_REMARKS), card.remarks.slice(MAX_REMARKS)];
  return (
    <CardBox icon={FolderOpen} title={`Opened ${card.title}`}>
      <Text fz={13} c="dimmed" className="prose">
        {facts.filter(Boolean).join(" · ")}
        {`\nFrom ${card.file}. Opening it ran nothing.`}
      </Text>
      {needs && (
        <>
          <NeedList title="What it still needs" needs={needs} />
          {problems.length > 0 && <Faults faults={problems} />}
          <SetupButtons needs={needs} />
          <RequireRole from="builder">
            <Group>
              <NextAction needs={needs.filter(({ optional }) => !optional)} sound={problems.length === 0} />
            </Group>
          </RequireRole>
        </>
      )}
      <BulletList title="What is different here" items={remarks} />
      {more.length > 0 && (
        <Collapsible label={`${more.length} more`}>
          <BulletList title="Also different" items={more} />
        </Collapsible>
      )}
    </CardBox>
  );
}

/** Suggests connecting a model first, because a model can then replace the placeholders. */
function NextAction({ needs, sound }: { needs: Need[]; sound: boolean }) {
  const [placeholder] = usePlaceholders();
  const model = needs.find(({ kind }) => kind === "model");
  if (model)
    return <ConnectModel size="xs" variant="filled" neededAs={model.name === "any" ? undefined : model.name} />;
  if (placeholder) {
    return (
      <Button size="xs" onClick={() => askToReplace(placeholder.id)}>
        Replace “{titleOf(placeholder)}”
      </Button>
    );
  }
  if (needs.length > 0) return null;
  return <Text size="sm">{sound ? "It needs nothing more, and is ready to test." : "Next, look for a repair."}</Text>;
}
