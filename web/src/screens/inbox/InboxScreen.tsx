import { Stack, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";
import { InboxCard, inboxKey } from "../../shared/runs/InboxCard";
import { inboxQuery, useWorkflows } from "../../shared/runs/queries";
import { Page } from "../../ui/Page";
import { Empty, Loaded } from "../../ui/States";

export function InboxScreen() {
  const { titleOf } = useWorkflows();
  return (
    <Page title="Inbox">
      <Stack>
        <Title size="h2">Inbox</Title>
        <Loaded from={useQuery(inboxQuery)}>
          {({ items }) =>
            items.length > 0 ? (
              items.map((item) => <InboxCard key={inboxKey(item)} item={item} from={titleOf(item)} />)
            ) : (
              <div className="surface">
                <Empty icon={Inbox} title="Nothing waits for you">
                  Approvals show here, and so do writes that were cut off before their outcome was known.
                </Empty>
              </div>
            )
          }
        </Loaded>
      </Stack>
    </Page>
  );
}
