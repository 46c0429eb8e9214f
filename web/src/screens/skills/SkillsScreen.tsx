import { Anchor, Group, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Puzzle } from "lucide-react";
import { Link } from "wouter";
import { apiQuery } from "../../api/query";
import type { SkillList } from "../../contract";
import { count } from "../../ui/format";
import { Page } from "../../ui/Page";
import { Empty, Loaded, WorkflowsLink } from "../../ui/States";
import { SkillBadges } from "./SkillBadges";

export function SkillsScreen() {
  return (
    <Page title="Skills">
      <Stack>
        <Title size="h2">Skills</Title>
        <Loaded from={useQuery(apiQuery<SkillList>("/skills"))}>
          {({ skills }) =>
            skills.length > 0 ? (
              skills.map((skill) => (
                <Stack key={skill.name} className="surface" p="md" gap={4}>
                  <Group gap="xs">
                    <Anchor component={Link} href={`/skills/${skill.name}`} fw={600}>
                      {skill.name}
                    </Anchor>
                    <SkillBadges skill={skill} />
                    <Text size="xs" c="dimmed" ml="auto">
                      {count(skill.versions.length, "version")}
                    </Text>
                  </Group>
                  <Text size="sm" className="prose" lineClamp={3}>
                    {skill.goal}
                  </Text>
                </Stack>
              ))
            ) : (
              <div className="surface">
                <Empty icon={Puzzle} title="No skill is saved yet" action={<WorkflowsLink />}>
                  When a workflow is tested and finished, you are asked whether to save it as a skill. Similar goals can
                  then be built from it with no model.
                </Empty>
              </div>
            )
          }
        </Loaded>
      </Stack>
    </Page>
  );
}
