import { Badge } from "@mantine/core";
import type { SkillSummary } from "../../contract";

export function SkillBadges({ skill }: { skill: SkillSummary }) {
  return (
    <>
      {skill.audited && <Badge color="teal">Audited</Badge>}
      {skill.retired && <Badge color="gray">Retired</Badge>}
    </>
  );
}
