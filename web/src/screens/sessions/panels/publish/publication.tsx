// What is published, asked for again by every part that shows it whenever this page may have changed it.

import { Text } from "@mantine/core";
import { Rocket } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";
import { useFetched } from "../../../../api/hooks";
import { get, put } from "../../../../api/http";
import type { Publication, Version, VersionList } from "../../../../contract";
import { useLatestCard } from "../../../../shared/session/cards";
import { useSession } from "../../../../shared/session/store";
import { Empty, Loaded } from "../../../../ui/States";

/** `revoked` holds the endings of keys, so that no curl line with one stays on show. */
export const useChanges = create(() => ({ count: 0, revoked: [] as string[] }));

export const changed = () => useChanges.setState(({ count }) => ({ count: count + 1 }));

const useStamp = () => `${useLatestCard("publish")?.version} ${useChanges(({ count }) => count)}`;

export function useVersions(wanted = true) {
  const workflowId = useSession((state) => state.session?.workflow_id);
  const path = wanted && workflowId ? `/workflows/${workflowId}/versions` : null;
  return { workflowId, fetched: useFetched<VersionList>(path, useStamp()) };
}

export const usePublication = (path: string) => useFetched<Publication>(`${path}/publication`, useStamp());

export const readPublication = (path: string) => get<Publication>(`${path}/publication`);

export const makeLive = (workflowId: string, version: number | null) =>
  put(`/workflows/${workflowId}/live`, { version }).then(changed);

export interface PublicationProps {
  /** The workflow's own path in the API. */
  path: string;
  publication: Publication;
}

export function LocalhostWarning() {
  if (!/^(localhost|127(\.\d+){3}|\[::1\])$/.test(location.hostname)) return null;
  return (
    <Text size="sm" c="var(--warn)">
      {location.host} can be reached only from this machine. Other people and outside services cannot use it.
    </Text>
  );
}

export interface PublishedProps {
  workflowId: string;
  versions: Version[];
  latest: Version;
}

export type VersionsProps = Omit<PublishedProps, "latest">;

/** The open workflow's versions, newest first. */
export function Versions({ children }: { children: (props: VersionsProps) => ReactNode }) {
  const { workflowId, fetched } = useVersions();
  return <Loaded from={fetched}>{({ versions }) => workflowId && children({ workflowId, versions })}</Loaded>;
}

/** Shows its content once the open workflow has a version. */
export function Published({ children }: { children: (props: PublishedProps) => ReactNode }) {
  return (
    <Versions>
      {({ workflowId, versions }) =>
        versions[0] ? (
          children({ workflowId, versions, latest: versions[0] })
        ) : (
          <Empty icon={Rocket} title="Not published yet">
            Test the workflow and publish it; then you can share it as a form, call it from your code, or put it on a
            schedule.
          </Empty>
        )
      }
    </Versions>
  );
}
