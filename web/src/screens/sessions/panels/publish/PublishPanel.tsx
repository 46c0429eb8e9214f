import "./publish.css";
import { Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";
import type { Version } from "../../../../contract";
import { RequireRole } from "../../../../shared/auth/user";
import { Loaded } from "../../../../ui/States";
import { NeedList } from "../../needs/NeedList";
import { useNeeds } from "../../needs/needs";
import { SetupButtons } from "../../needs/SetupButtons";
import { EndpointSwitch } from "./EndpointSwitch";
import { Keys } from "./Keys";
import { Notifications } from "./Notifications";
import { LocalhostWarning, Published, usePublication } from "./publication";
import { Schedule } from "./Schedule";
import { VersionRows } from "./VersionRows";

export function PublishPanel() {
  const needs = useNeeds();
  const isBlocked = needs?.some(({ optional }) => !optional);
  return (
    <Stack gap="lg">
      {needs && <NeedList title={isBlocked ? "The draft cannot be published yet" : "Not ready"} needs={needs} />}
      {needs && <SetupButtons needs={needs} />}
      <Published>
        {({ workflowId, versions, latest }) => {
          const version = versions.find(({ live }) => live) ?? latest;
          return (
            <Stack gap="lg">
              <Part title="Versions">
                <VersionRows workflowId={workflowId} versions={versions} />
                <LocalhostWarning />
              </Part>
              <RequireRole from="publisher" to="see its keys, form, webhook and schedule">
                <Triggers key={versions.length} path={`/workflows/${workflowId}`} version={version} />
              </RequireRole>
            </Stack>
          );
        }}
      </Published>
    </Stack>
  );
}

function Triggers({ path, version }: { path: string; version: Version }) {
  const fetched = usePublication(path);
  return (
    <Loaded from={fetched}>
      {(publication) => {
        const props = { path, publication };
        return (
          <>
            {(version.chat || publication.chat) && (
              <Part title="Chat page">
                <EndpointSwitch {...props} kind="chat" />
              </Part>
            )}
            <Part title="API and MCP">
              <Keys {...props} version={version} />
            </Part>
            <Part title="Form">
              <EndpointSwitch {...props} kind="form" />
            </Part>
            <Part title="Webhook">
              <EndpointSwitch {...props} kind="webhook" />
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
