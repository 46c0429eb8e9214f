import { Rocket } from "lucide-react";
import type { ReactNode } from "react";
import { useFetched } from "../api/hooks";
import type { Version, VersionList } from "../contract";
import { useNewest } from "../session/cards";
import { useSession } from "../session/store";
import { Empty, Loaded } from "../ui/States";

export interface PublishedProps {
  workflowId: string;
  versions: Version[];
  latest: Version;
}

/** Shows its content once the open workflow has a version. */
export function Published({ children }: { children: (props: PublishedProps) => ReactNode }) {
  const workflowId = useSession((state) => state.session?.workflow_id);
  const fetched = useFetched<VersionList>(
    workflowId ? `/workflows/${workflowId}/versions` : null,
    useNewest("publish"),
  );
  return (
    <Loaded from={fetched}>
      {({ versions }) =>
        workflowId && versions[0] ? (
          children({ workflowId, versions, latest: versions[0] })
        ) : (
          <Empty icon={Rocket} title="Not published yet">
            Test the workflow and publish it; then you can run it on new data.
          </Empty>
        )
      }
    </Loaded>
  );
}
