import { Button, Group, Text } from "@mantine/core";
import { FolderOpen } from "lucide-react";
import { Only } from "../access/Only";
import type { Need, OpenedCard } from "../contract";
import { ConnectModel } from "../models/ConnectModel";
import { NeedList } from "../resources/NeedList";
import { useNeeds } from "../resources/needs";
import { useSession } from "../session/store";
import { usePlaceholders } from "../step/find";
import { titleOf } from "../step/kinds";
import { askToReplace } from "../step/replacing";
import { Fold } from "../ui/Fold";
import { Points } from "../ui/Section";
import { count } from "../ui/words";
import { Faults } from "./parts/Faults";
import { MeetNeeds } from "./parts/MeetNeeds";
import { Shell } from "./parts/Shell";

const MOST_REMARKS = 4;

/** What the file held is a stored fact; what the draft needs is as it stands now, so the list shortens. */
export function Opened({ card }: { card: OpenedCard }) {
  const needs = useNeeds();
  const problems = useSession((state) => state.canvas?.problems) ?? [];
  const facts = [
    card.is_chat ? "A chat workflow" : "A workflow",
    count(card.steps, "step"),
    card.placeholders > 0 && count(card.placeholders, "placeholder"),
    card.notes > 0 && count(card.notes, "note"),
  ];
  const [remarks, more] = [card.remarks.slice(0, MOST_REMARKS), card.remarks.slice(MOST_REMARKS)];
  return (
    <Shell icon={FolderOpen} title={`Opened ${card.title}`}>
      <Text fz={13} c="dimmed" className="prose">
        {facts.filter(Boolean).join(" · ")}
        {`\nFrom ${card.file}. Opening it ran nothing.`}
      </Text>
      {needs && (
        <>
          <NeedList title="What it still needs" needs={needs} />
          {problems.length > 0 && <Faults faults={problems} />}
          <MeetNeeds needs={needs} />
          <Only from="builder">
            <Group>
              <NextAction needs={needs.filter(({ optional }) => !optional)} sound={problems.length === 0} />
            </Group>
          </Only>
        </>
      )}
      <Points title="What is different here" items={remarks} />
      {more.length > 0 && (
        <Fold label={`${more.length} more`}>
          <Points title="Also different" items={more} />
        </Fold>
      )}
    </Shell>
  );
}

/** A model comes first, since it can then replace the placeholders. */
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
