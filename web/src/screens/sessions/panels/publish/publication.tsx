// Queries and components for the open workflow's published versions.

import { Text } from "@mantine/core";
import { useDidUpdate } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { Rocket } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";
import { get, put } from "../../../../api/http";
import { apiQuery, refresh } from "../../../../api/query";
import type { Publication, Version, VersionList } from "../../../../contract";
import { useLatestCard } from "../../../../shared/session/cards";
import { useSession } from "../../../../shared/session/store";
import { Empty, Loaded } from "../../../../ui/States";

/** The endings of keys that were revoked here, so that no curl line with such a key stays on the page. */
export const useRevokedKeys = create<{ endings: string[] }>(() => ({ endings: [] }));

const GROUP = "publication";

export const refreshPublication = () => refresh({ queryKey: [GROUP] });

function usePublicationQuery<Data>(path: string | null) {
  const query = apiQuery<Data>(path, GROUP);
  useDidUpdate(() => void refresh(query), [useLatestCard("publish")?.version]);
  return useQuery({ ...query, refetchOnWindowFocus: true });
}

export function useVersions(enabled = true) {
  const workflowId = useSession((state) => state.session?.workflow_id);
  const path = enabled && workflowId ? `/workflows/${workflowId}/versions` : null;
  return { workflowId, fetched: usePublicationQuery<VersionList>(path) };
}

export const usePublication = (path: string) => usePublicationQuery<Publication>(`${path}/publication`);

export const readPublication = (path: string) => get<Publication>(`${path}/publication`);

export const makeLive = (workflowId: string, version: number | null) =>
  put(`/workflows/${workflowId}/live`, { version }).then(refreshPublication);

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

interface PublishedProps {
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
