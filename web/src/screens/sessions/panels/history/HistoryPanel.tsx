import { Button, Group, Stack, Text } from "@mantine/core";
import { useEffect, useState } from "react";
import type { History, RevisionDiff } from "../../../../contract";
import { useLatestCard } from "../../../../shared/session/cards";
import { useWorkflowPath } from "../../../../shared/session/edits";
import { useSession } from "../../../../shared/session/store";
import { Changes } from "../../../../shared/workflow/Changes";
import { Loaded } from "../../../../ui/States";
import { useComparison } from "../../canvas/graph";
import { RevisionRow } from "./RevisionRow";
import "./history.css";
import { useDidUpdate } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { apiQuery, refresh } from "../../../../api/query";

export function HistoryPanel() {
  const current = useSession((state) => state.canvas?.revision ?? 0);
  const [picked, setPicked] = useState<number[]>([]);
  const pick = (number: number) =>
    setPicked(picked.includes(number) ? picked.filter((other) => other !== number) : [...picked.slice(-1), number]);
  const [before = 0, after = 0] = (picked.length === 1 ? [...picked, current] : picked).toSorted((a, b) => a - b);

  return (
    <Stack gap="sm">
      <Text size="xs" c="dimmed">
        Tick one revision to compare it with the draft on the canvas, or two to compare them. A restore is a new
        revision, so it can be undone.
      </Text>
      <ol className="revisions" aria-label="Revisions">
        <Page picked={picked} onPick={pick} />
      </ol>
      {before !== after && <Comparing before={before} after={after} onClose={() => setPicked([])} />}
    </Stack>
  );
}

function Page({ before, picked, onPick }: { before?: number; picked: number[]; onPick: (number: number) => void }) {
  const path = useWorkflowPath();
  const revision = useSession((state) => state.canvas?.revision);
  const version = useLatestCard("publish")?.version;
  const query = apiQuery<History>(path && `${path}/history?before=${before ?? 0}`);
  const page = useQuery(query);
  useDidUpdate(() => void refresh(query), [revision, version]);
  const [more, setMore] = useState(false);
  return (
    <Loaded from={page}>
      {({ revisions, next }) => (
        <>
          {revisions.map((revision) => (
            <RevisionRow
              key={revision.number}
              revision={revision}
              picked={picked.includes(revision.number)}
              onPick={() => onPick(revision.number)}
            />
          ))}
          {next !== null && more && <Page before={next} picked={picked} onPick={onPick} />}
          {next !== null && !more && (
            <li>
              <Button size="xs" variant="default" onClick={() => setMore(true)}>
                Show older ones
              </Button>
            </li>
          )}
        </>
      )}
    </Loaded>
  );
}

function Comparing({ before, after, onClose }: { before: number; after: number; onClose: () => void }) {
  const compared = useQuery(apiQuery<RevisionDiff>(`${useWorkflowPath()}/compare?before=${before}&after=${after}`));
  const { data } = compared;
  const title = `From revision ${before} to ${after}`;

  useEffect(() => {
    if (!data) return;
    const { changes, downstream } = data;
    useComparison.setState({ shown: { title, draft: data.before, ghost: data.after, changes, downstream } });
    return () => useComparison.setState({ shown: undefined });
  }, [data, title]);

  return (
    <Stack className="comparing" gap="xs" role="group" aria-label="Comparison">
      <Group justify="space-between">
        <Text size="sm" fw={600}>
          {title}
        </Text>
        <Button size="compact-xs" variant="default" onClick={onClose}>
          Stop comparing
        </Button>
      </Group>
      <Loaded from={compared}>
        {({ changes }) => (changes.length > 0 ? <Changes changes={changes} /> : "They are the same.")}
      </Loaded>
    </Stack>
  );
}
