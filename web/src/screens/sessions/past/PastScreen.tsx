import { Button } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { ArrowRightToLine } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { apiQuery } from "../../../api/query";
import type { SessionSnapshot } from "../../../contract";
import { Page } from "../../../ui/Page";
import { ErrorMessage, Loaded } from "../../../ui/States";
import { ReadOnlySession } from "./ReadOnlySession";

const SLIDING_MS = 60;

export function PastScreen({ id }: { id: string }) {
  const [wanted, setWanted] = useState<number>();
  const [turn] = useDebouncedValue(wanted, SLIDING_MS);
  const fetched = useQuery(
    apiQuery<SessionSnapshot>(`/sessions/${id}/moment${turn === undefined ? "" : `?turn=${turn}`}`),
  );
  // Keep showing the last snapshot until the next has loaded.
  const [shown, setShown] = useState<{ snapshot: SessionSnapshot; turn?: number }>();
  if (fetched.data && fetched.data !== shown?.snapshot) setShown({ snapshot: fetched.data, turn });

  if (!shown) {
    return (
      <Page title="Looking back">
        <Loaded from={fetched}>{() => null}</Loaded>
      </Page>
    );
  }
  return (
    <ReadOnlySession
      title="Looking back"
      {...shown}
      wanted={wanted}
      onTurn={setWanted}
      exitButton={
        <Button component={Link} href={`/sessions/${id}`} rightSection={<ArrowRightToLine size={16} />}>
          Back to now
        </Button>
      }
    >
      <ErrorMessage retry={() => fetched.refetch()}>{fetched.error?.message}</ErrorMessage>
    </ReadOnlySession>
  );
}
