import { Button, Group, NativeSelect, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { isNotFound, put } from "../../api/http";
import { apiQuery, refresh, useAction } from "../../api/query";
import type { SkillDetail } from "../../contract";
import { actorName, useHasRole } from "../../shared/auth/user";
import { AuditSwitch } from "../../shared/resources/AuditSwitch";
import { UsedBy } from "../../shared/resources/UsedBy";
import { formatTime } from "../../ui/format";
import { Page } from "../../ui/Page";
import { ErrorMessage, Loaded, NotFound } from "../../ui/States";
import { SkillBadges } from "./SkillBadges";
import { SkillVersion } from "./SkillVersion";

export function SkillScreen({ name }: { name: string }) {
  const [version, setVersion] = useState("0");
  const path = `/skills/${encodeURIComponent(name)}`;
  const query = apiQuery<SkillDetail>(`${path}?version=${version}`);
  const detail = useQuery(query);
  const reload = () => refresh(query);
  const [mutation, mayGovern] = [useAction(), useHasRole("publisher")];
  const retire = (retired: boolean) => mutation.run(() => put(`${path}/retired`, { retired }).then(reload));
  if (isNotFound(detail.error)) {
    return (
      <Page title="Not found">
        <NotFound>{detail.error?.message}</NotFound>
      </Page>
    );
  }
  return (
    <Page title={name}>
      <Loaded from={detail}>
        {({ summary, skill }) => (
          <Stack>
            <Group gap="xs">
              <Title size="h2">{name}</Title>
              <SkillBadges skill={summary} />
            </Group>
            <Group gap="xs">
              <NativeSelect
                aria-label="Version"
                mr="auto"
                value={skill.version}
                onChange={(event) => setVersion(event.target.value)}
                data={summary.versions.map(({ number, saved_by, saved_at }) => ({
                  value: String(number),
                  label: `Version ${number} · ${actorName(saved_by)} · ${formatTime(saved_at)}`,
                }))}
              />
              {mayGovern && !summary.retired && skill.version === summary.versions[0]?.number && (
                <AuditSwitch kind="skill" name={name} audited={summary.audited} onChanged={reload} />
              )}
              {mayGovern && (
                <Button variant="default" onClick={() => retire(!summary.retired)}>
                  {summary.retired ? "Put back in use" : "Retire"}
                </Button>
              )}
            </Group>
            <ErrorMessage>{mutation.error}</ErrorMessage>
            {summary.retired && (
              <Text size="sm" c="dimmed">
                It is not recommended or built from. Steps that call it keep working.
              </Text>
            )}
            <UsedBy kind="skill" name={name} title="These live workflows call it" />
            <SkillVersion key={skill.version} skill={skill} testPath={`${path}/test?version=${skill.version}`} />
          </Stack>
        )}
      </Loaded>
    </Page>
  );
}
