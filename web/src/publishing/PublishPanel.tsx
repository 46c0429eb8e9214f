import "./publishing.css";
import { Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Only } from "../access/Only";
import { MeetNeeds } from "../cards/parts/MeetNeeds";
import type { Version } from "../contract";
import { NeedList } from "../resources/NeedList";
import { useNeeds } from "../resources/needs";
import { Published } from "../runs/Published";
import { Loaded } from "../ui/States";
import { DoorSwitch } from "./Doors";
import { Keys } from "./Keys";
import { usePublication } from "./live";
import { Notifications } from "./Notifications";
import { OnlyFromHere } from "./parts";
import { Schedule } from "./Schedule";
import { VersionRows } from "./VersionRows";

export function PublishPanel() {
  const needs = useNeeds();
  return (
    <Stack gap="lg">
      {needs && <NeedList title="The draft cannot be published yet" needs={needs} />}
      {needs && <MeetNeeds needs={needs} />}
      <Published>
        {({ workflowId, versions, latest }) => {
          const version = versions.find(({ live }) => live) ?? latest;
          return (
            <Stack gap="lg">
              <Part title="Versions">
                <VersionRows workflowId={workflowId} versions={versions} />
                <OnlyFromHere />
              </Part>
              <Only from="publisher" to="see its keys, form, webhook and schedule">
                <WaysIn key={versions.length} path={`/workflows/${workflowId}`} version={version} />
              </Only>
            </Stack>
          );
        }}
      </Published>
    </Stack>
  );
}

function WaysIn({ path, version }: { path: string; version: Version }) {
  const fetched = usePublication(path);
  return (
    <Loaded from={fetched}>
      {(publication) => {
        const props = { path, publication };
        return (
          <>
            {(version.chat || publication.chat) && (
              <Part title="Chat page">
                <DoorSwitch {...props} kind="chat" />
              </Part>
            )}
            <Part title="API and MCP">
              <Keys {...props} version={version} />
            </Part>
            <Part title="Form">
              <DoorSwitch {...props} kind="form" />
            </Part>
            <Part title="Webhook">
              <DoorSwitch {...props} kind="webhook" />
            </Part>
            <Part title="Schedule">
              <Schedule {...props} version={version} />
            </Part>
            <Part title="Notifications">
              <Notifications {...props} />
            </Part>
          </>
        );
      }}
    </Loaded>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="publish-part" aria-label={title}>
      <Title order={2} fz={14}>
        {title}
      </Title>
      {children}
    </section>
  );
}
