// What a part shows when it has no content: empty, loading, failed.
import { Alert, Button, Group, Skeleton, Stack, Text } from "@mantine/core";
import { CircleAlert, Compass, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Fetched } from "../api/hooks";

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }) {
  return (
    <Stack align="center" gap={6} p="xl" ta="center" maw={380} m="auto">
      <span className="tile">
        <Icon size={17} />
      </span>
      <Text fw={600}>{title}</Text>
      <Text component="div" size="sm" c="dimmed">
        {children}
      </Text>
    </Stack>
  );
}

export function Missing({ children }: { children: ReactNode }) {
  return (
    <Empty icon={Compass} title="Not found">
      <div>{children}</div>
      <Button component={Link} href="/" mt="md">
        Go to your workflows
      </Button>
    </Empty>
  );
}

export function Loading() {
  return (
    <Stack gap="xs" role="status" aria-label="Loading">
      <Skeleton h={18} w="45%" />
      <Skeleton h={56} />
    </Stack>
  );
}

/** Shows nothing when there is no message. */
export function Problem({ children, retry }: { children: ReactNode; retry?: () => void }) {
  if (!children) return null;
  return (
    <Alert color="red" p="xs" icon={<CircleAlert size={16} />}>
      <Group justify="space-between" gap="xs">
        <span className="prose">{children}</span>
        {retry && (
          <Button size="compact-sm" variant="default" onClick={retry}>
            Try again
          </Button>
        )}
      </Group>
    </Alert>
  );
}

export function Loaded<Data>({ from, children }: { from: Fetched<Data>; children: (data: Data) => ReactNode }) {
  if (from.error) return <Problem retry={from.reload}>{from.error}</Problem>;
  return from.data === undefined ? <Loading /> : children(from.data);
}
