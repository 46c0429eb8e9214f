import { Badge, Button, Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { apiQuery, useAction } from "../../../../api/query";
import type { RevisionDiff, Version } from "../../../../contract";
import { actorName, RequireRole } from "../../../../shared/auth/user";
import { VerdictBadge } from "../../../../shared/runs/status";
import { Changes } from "../../../../shared/workflow/Changes";
import { Collapsible } from "../../../../ui/Collapsible";
import { Confirm } from "../../../../ui/Dialog";
import { formatTime } from "../../../../ui/format";
import { ErrorMessage, Loaded } from "../../../../ui/States";
import { makeLive } from "./publication";

export function VersionRows({ workflowId, versions }: { workflowId: string; versions: Version[] }) {
  const mutation = useAction();
  const [unpublishing, setUnpublishing] = useState(false);
  const live = versions.find((version) => version.live);
  const base = live ?? versions[0];

  return (
    <>
      {!live && <Text size="sm">No version is live, so nothing outside this page can run it.</Text>}
      <ErrorMessage>{mutation.error}</ErrorMessage>
      {versions.map((version) => (
        <Stack key={version.number} gap={2} role="group" aria-label={`Version ${version.number}`}>
          <Group gap="xs" wrap="nowrap">
            <Text size="sm" fw={600}>
              Version {version.number}
            </Text>
            {version.live && <Badge color="teal">Live</Badge>}
            {version.waiver && <VerdictBadge verdict={version.verdict} />}
            <RequireRole from="publisher">
              <Button
                ml="auto"
                size="compact-sm"
                variant="default"
                // The second half of a double click would land on Unpublish, which has taken this one's place.
                onClick={({ detail }) =>
                  detail < 2 &&
                  (version.live ? setUnpublishing(true) : mutation.run(() => makeLive(workflowId, version.number)))
                }
              >
                {version.live ? "Unpublish" : live && live.number > version.number ? "Roll back to it" : "Make it live"}
              </Button>
            </RequireRole>
          </Group>
          <Text size="xs" c="dimmed">
            {formatTime(version.published_at)} · {actorName(version.published_by)}
            {version.waiver && ` · waived: ${version.waiver}`}
          </Text>
          {base && base !== version && (
            <Collapsible label={`How it differs from version ${base.number}`}>
              <Comparison path={`/workflows/${workflowId}/compare?before=${base.revision}&after=${version.revision}`} />
            </Collapsible>
          )}
        </Stack>
      ))}
      {unpublishing && (
        <Confirm
          title="Unpublish this workflow?"
          label="Unpublish it"
          danger
          work={() => makeLive(workflowId, null)}
          onClose={() => setUnpublishing(false)}
        >
          Its API, form, webhook and schedule stop until a version is live again. Runs under way go on.
        </Confirm>
      )}
    </>
  );
}

function Comparison({ path }: { path: string }) {
  return (
    <Loaded from={useQuery(apiQuery<RevisionDiff>(path))}>
      {({ changes }) => (changes.length > 0 ? <Changes changes={changes} /> : "They are the same.")}
    </Loaded>
  );
}
