import { Stack, Title } from "@mantine/core";
import { Inbox } from "lucide-react";
import { useWorkflows } from "../history/workflows";
import { Page } from "../ui/Page";
import { Empty, Loaded } from "../ui/States";
import { inbox } from "./store";
import { keyOf, Waiting } from "./Waiting";

export function InboxScreen() {
  const { titleOf } = useWorkflows();
  return (
    <Page title="Inbox">
      <Stack>
        <Title size="h2">Inbox</Title>
        <Loaded from={inbox.use()}>
          {({ items }) =>
            items.length > 0 ? (
              items.map((item) => <Waiting key={keyOf(item)} item={item} from={titleOf(item)} />)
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
