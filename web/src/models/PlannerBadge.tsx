import { Anchor, Badge, Popover, Stack, Text } from "@mantine/core";
import { ChevronDown } from "lucide-react";
import { Link } from "wouter";
import { Only } from "../access/Only";
import { useSession } from "../session/store";
import { Problem } from "../ui/States";
import { plannerName } from "../ui/words";
import { OfflineSwitch } from "./OfflineSwitch";
import { plannerOf, useFreshModels } from "./store";

/** Who plans. It is asked again at each turn, because another tab or the command line can change it. */
export function PlannerBadge() {
  const { data: settings, error } = useFreshModels(useSession((state) => `${state.connection} ${state.session?.busy}`));
  if (!settings && !error) return null;
  const planner = settings ? plannerOf(settings) : "Unknown";
  return (
    <Popover width={320} position="bottom" shadow="md" trapFocus returnFocus>
      <Popover.Target>
        <Badge
          component="button"
          type="button"
          color={settings && planner !== "offline" ? "brand" : "gray"}
          maw={150}
          style={{ cursor: "pointer" }}
          rightSection={<ChevronDown size={12} />}
          aria-label={`Planner: ${plannerName(planner)}`}
        >
          {plannerName(planner)}
        </Badge>
      </Popover.Target>
      <Popover.Dropdown>
        <Stack gap="sm">
          <Problem>{error}</Problem>
          <Text size="sm">{settings?.summary}</Text>
          <Only from="admin">
            {settings?.in_use && <OfflineSwitch offline={settings.offline} />}
            <Anchor component={Link} href="/settings" size="sm" c="var(--brand)">
              Model settings
            </Anchor>
          </Only>
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}
