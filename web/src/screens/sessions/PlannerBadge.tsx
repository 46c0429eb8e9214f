import { Anchor, Badge, Popover, Stack, Text } from "@mantine/core";
import { useDidUpdate } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { ChevronDown } from "lucide-react";
import { Link } from "wouter";
import { RequireRole } from "../../shared/auth/user";
import { OfflineSwitch } from "../../shared/resources/OfflineSwitch";
import { modelsQuery, plannerOf, refreshResources } from "../../shared/resources/queries";
import { useSession } from "../../shared/session/store";
import { plannerName } from "../../ui/format";
import { ErrorMessage } from "../../ui/States";

/** Shows the planner in use. It refetches on each turn, because another tab or the command line can change it. */
export function PlannerBadge() {
  const { data: settings, error } = useQuery(modelsQuery);
  const turn = useSession((state) => `${state.connection} ${state.session?.busy}`);
  useDidUpdate(() => void refreshResources(), [turn]);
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
          <ErrorMessage>{error?.message}</ErrorMessage>
          <Text size="sm">{settings?.summary}</Text>
          <RequireRole from="admin">
            {settings?.in_use && <OfflineSwitch offline={settings.offline} />}
            <Anchor component={Link} href="/settings" size="sm" c="var(--brand)">
              Model settings
            </Anchor>
          </RequireRole>
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}
