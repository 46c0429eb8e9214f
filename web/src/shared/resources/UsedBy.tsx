import { Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { apiQuery } from "../../api/query";
import type { DependentList, ResourceRef } from "../../contract";
import { BulletList } from "../../ui/Section";
import { Loaded } from "../../ui/States";

/** Lists the live workflows that use a resource. */
export function UsedBy({ kind, name, title = "These live workflows will break" }: ResourceRef & { title?: string }) {
  const found = useQuery(apiQuery<DependentList>(`/resources/uses?${new URLSearchParams({ kind, name })}`));
  return (
    <Loaded from={found}>
      {({ uses }) =>
        uses.length === 0 ? (
          <Text size="sm" c="dimmed">
            No live workflow uses it.
          </Text>
        ) : (
          <BulletList
            title={title}
            color="var(--warn)"
            items={uses.map((use) => (
              <span key={use.workflow_id} className="prose">
                <b>{use.title}</b>, version {use.version}: {use.ways.join("; ")}
              </span>
            ))}
          />
        )
      }
    </Loaded>
  );
}
