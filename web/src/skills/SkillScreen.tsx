import { Button, Group, NativeSelect, Stack, Text, Title } from "@mantine/core";
import { useState } from "react";
import { useRole } from "../access/store";
import { useFetched, useTask } from "../api/hooks";
import { put } from "../api/http";
import type { SkillDetail } from "../contract";
import { Page } from "../ui/Page";
import { Loaded, Problem } from "../ui/States";
import { moment } from "../ui/words";
import { Marks } from "./Marks";
import { SkillVersion } from "./SkillVersion";

export function SkillScreen({ name }: { name: string }) {
  const [version, setVersion] = useState("0");
  const path = `/skills/${encodeURIComponent(name)}`;
  const detail = useFetched<SkillDetail>(`${path}?version=${version}`);
  const [task, mayGovern] = [useTask(), useRole("publisher")];
  const change = (to: string, body: unknown) => () => task.start(() => put(to, body).then(detail.reload));
  return (
    <Page title={name}>
      <Loaded from={detail}>
        {({ summary, skill }) => (
          <Stack>
            <Group gap="xs">
              <Title size="h2">{name}</Title>
              <Marks skill={summary} />
            </Group>
            <Group gap="xs">
              <NativeSelect
                aria-label="Version"
                mr="auto"
                value={skill.version}
                onChange={(event) => setVersion(event.target.value)}
                data={summary.versions.map(({ number, saved_by, saved_at }) => ({
                  value: String(number),
                  label: `Version ${number} · ${saved_by} · ${moment(saved_at)}`,
                }))}
              />
              {mayGovern && !summary.retired && skill.version === summary.versions[0]?.number && (
                <Button
                  variant="default"
                  onClick={change("/resources/audit", { kind: "skill", name, audited: !summary.audited })}
                >
                  {summary.audited ? "Remove the audit mark" : "Mark audited"}
                </Button>
              )}
              {mayGovern && (
                <Button variant="default" onClick={change(`${path}/retired`, { retired: !summary.retired })}>
                  {summary.retired ? "Put back in use" : "Retire"}
                </Button>
              )}
            </Group>
            <Problem>{task.error}</Problem>
            {summary.retired && (
              <Text size="sm" c="dimmed">
                It is not recommended or built from. Steps that call it keep working.
              </Text>
            )}
            <SkillVersion key={skill.version} skill={skill} testPath={`${path}/test?version=${skill.version}`} />
          </Stack>
        )}
      </Loaded>
    </Page>
  );
}
