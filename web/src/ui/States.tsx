// Components for the empty, loading and error states.
import { Alert, Button, Group, Skeleton, Stack, Text, Title } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, Compass, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { isNotFound } from "../api/http";
import { useErrorMessage } from "../api/query";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** Whether this is the screen's only content, which makes its title the screen's heading. */
  alone?: boolean;
  /** What to do next. */
  action?: ReactNode;
  children: ReactNode;
}

export function Empty({ icon: Icon, title, alone, action, children }: EmptyProps) {
  return (
    <Stack align="center" gap={6} p="xl" ta="center" maw={380} m="auto">
      <span className="tile">
        <Icon size={17} />
      </span>
      {alone ? <Title size="h5">{title}</Title> : <Text fw={600}>{title}</Text>}
      <Text component="div" size="sm" c="dimmed">
        {children}
      </Text>
      {action && <Group mt="xs">{action}</Group>}
    </Stack>
  );
}

export function WorkflowsLink() {
  return (
    <Button component={Link} href="/">
      Go to your workflows
    </Button>
  );
}

export function NotFound({ action = <WorkflowsLink />, children }: Pick<EmptyProps, "action" | "children">) {
  return (
    <Empty icon={Compass} title="Not found" alone action={action}>
      {children}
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
export function ErrorMessage({ children, retry }: { children: ReactNode; retry?: () => void }) {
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

/** Shows a query's data. When a refetch fails, the last data stays under the error, with whatever was typed into it. */
export function Loaded<Data>({ from, children }: { from: UseQueryResult<Data>; children: (data: Data) => ReactNode }) {
  const error = useErrorMessage(from);
  return (
    <>
      <ErrorMessage retry={() => from.refetch()}>{error}</ErrorMessage>
      {from.data === undefined || isNotFound(from.error) ? !error && <Loading /> : children(from.data)}
    </>
  );
}
