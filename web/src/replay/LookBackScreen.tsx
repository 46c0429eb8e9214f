import { ActionIcon, Button } from "@mantine/core";
import { ArrowRightToLine, History } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useFetched } from "../api/hooks";
import type { FrameList } from "../contract";
import { useSession } from "../session/store";
import { Page } from "../ui/Page";
import { Loaded } from "../ui/States";
import { Past } from "./Past";

export function LookBack() {
  const id = useSession((state) => state.id);
  const label = "Look back";
  return (
    <ActionIcon
      component={Link}
      href={`/sessions/${id}/past`}
      variant="subtle"
      color="gray"
      size="lg"
      title={label}
      aria-label={label}
    >
      <History size={17} />
    </ActionIcon>
  );
}

export function LookBackScreen({ id }: { id: string }) {
  const history = useFetched<FrameList>(`/sessions/${id}/frames?after=0`);
  const [turn, setTurn] = useState<number>();
  if (!history.data) {
    return (
      <Page title="Looking back">
        <Loaded from={history}>{() => null}</Loaded>
      </Page>
    );
  }
  return (
    <Past
      title="Looking back"
      frames={history.data.frames}
      turn={turn}
      onTurn={setTurn}
      wayBack={
        <Button component={Link} href={`/sessions/${id}`} rightSection={<ArrowRightToLine size={16} />}>
          Back to now
        </Button>
      }
    />
  );
}
