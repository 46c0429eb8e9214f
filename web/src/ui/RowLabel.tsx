import { Box, Text } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

/** The icon, title and caption at the start of a `.row`. */
export function RowLabel({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }) {
  return (
    <>
      <Box className="tile" visibleFrom="xs">
        <Icon size={16} />
      </Box>
      <Box flex={1} miw={0}>
        <Text size="sm" fw={600} lineClamp={2}>
          {title}
        </Text>
        <Text size="xs" c="dimmed" lineClamp={2}>
          {children}
        </Text>
      </Box>
    </>
  );
}
