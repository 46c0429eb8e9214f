import { Badge, Button, Checkbox, Group, Stack, Text } from "@mantine/core";
import { Bookmark } from "lucide-react";
import type { Revision } from "../../../../contract";
import { actorName } from "../../../../shared/auth/user";
import { VerdictBadge } from "../../../../shared/runs/status";
import { useOutdated } from "../../../../shared/session/cards";
import { reportFailure, restoreRevision, useCanEdit } from "../../../../shared/session/edits";
import { useSession } from "../../../../shared/session/store";
import { formatTime } from "../../../../ui/format";

export function RevisionRow({ revision, picked, onPick }: { revision: Revision; picked: boolean; onPick: () => void }) {
  const { number, hash, reason, summary, actor, at, checkpoints, versions } = revision;
  const isCurrent = useSession((state) => state.canvas?.revision === number);
  const outdated = useOutdated(hash);
  const canEdit = useCanEdit();
  const cards = useSession((state) => state.cards).map(({ card }) => card);
  const approved = cards.some((card) => card.kind === "decision" && card.hash === hash);
  const tested = cards.findLast((card) => card.kind === "test_result" && card.report.workflow_hash === hash);

  return (
    <li data-revision={number} data-picked={picked || undefined}>
      <Checkbox size="xs" mt={3} aria-label={`Compare revision ${number}`} checked={picked} onChange={onPick} />
      <Stack gap={3} className="grow">
        <Group gap="xs" wrap="nowrap" justify="space-between" align="start">
          <Text fz={13} fw={600} className="prose">
            {reason}
          </Text>
          {isCurrent && <Badge>The draft</Badge>}
          {outdated && (
            <Button
              size="compact-xs"
              variant="default"
              flex="none"
              aria-label={`Restore revision ${number}`}
              disabled={!canEdit}
              onClick={() => reportFailure(restoreRevision(number))}
            >
              Restore
            </Button>
          )}
        </Group>
        {summary && (
          <Text size="xs" lineClamp={3} className="prose">
            {summary}
          </Text>
        )}
        <Text size="xs" c="dimmed">
          Revision {number}
          {at && ` · ${actorName(actor)} · ${formatTime(at)}`}
        </Text>
        {checkpoints.map((checkpoint, index) => (
          <Group key={index} gap={4} fz="xs" c="dimmed" wrap="nowrap">
            <Bookmark size={12} />
            {checkpoint.label} · {actorName(checkpoint.actor)} · {formatTime(checkpoint.at)}
          </Group>
        ))}
        {(approved || tested || versions.length > 0) && (
          <Group gap={4} fz="xs" c="dimmed">
            {versions.map((version) => (
              <Badge key={version} color="teal">
                Version {version}
              </Badge>
            ))}
            <Group gap={4} className={outdated ? "lapsed" : undefined}>
              {approved && <Badge>Approved</Badge>}
              {tested?.kind === "test_result" && <VerdictBadge verdict={tested.report.verdict} />}
            </Group>
            {outdated && (approved || tested) && "No longer applies to the draft"}
          </Group>
        )}
      </Stack>
    </li>
  );
}
