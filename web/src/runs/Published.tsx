import { Rocket } from "lucide-react";
import type { ReactNode } from "react";
import type { Version } from "../contract";
import { useVersions } from "../publishing/live";
import { Empty, Loaded } from "../ui/States";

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
