import { Group, Stack, Text, Title } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  icon: LucideIcon;
  title: string;
  tone?: "good" | "bad" | "warn";
  badges?: ReactNode;
  children?: ReactNode;
}

/** The box around a full card. */
export function CardBox({ icon: Icon, title, tone, badges, children }: Props) {
  return (
    <Stack className="surface" p="md" gap="sm">
      <Group gap={10}>
        <span className="tile" style={tone && { color: `var(--${tone})`, background: `var(--${tone}-tint)` }}>
          <Icon size={16} />
        </span>
        <Title order={2} fz={14.5} flex="1 1 160px" miw={0}>
          {title}
        </Title>
        {badges}
      </Group>
      {children}
    </Stack>
  );
}

/** A card of one sentence. */
export function CardLine({ icon: Icon, children }: { icon: LucideIcon; children: ReactNode }) {
  return (
    <Group gap={8} wrap="nowrap" align="flex-start" c="dimmed" px={4}>
      <Icon size={14} style={{ marginTop: 3 }} />
      <Text fz={13} className="prose">
        {children}
      </Text>
    </Group>
  );
}
