import { Button, Group, Stack, Text } from "@mantine/core";
import { navigate } from "wouter/use-browser-location";
import { useRole } from "../access/store";
import { useTask } from "../api/hooks";
import { post } from "../api/http";
import type { WorkflowSummary } from "../contract";
import { Dialog } from "../ui/Dialog";
import { Problem } from "../ui/States";

/** Lies over the open workflow, so that what was typed there is kept. */
export function Removed({ workflow, onRestored }: { workflow: WorkflowSummary; onRestored: () => void }) {
  const task = useTask();
  const leave = () => navigate("/");
  const restore = () => post(`/workflows/${workflow.id}/restore`).then(onRestored);
  return (
    <Dialog title={`“${workflow.title}” was removed`} onClose={leave}>
      <Stack>
        <Text size="sm">
          It cannot be changed or run until it is restored. If it was live, restoring can make it live again.
        </Text>
        <Problem>{task.error}</Problem>
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={leave}>
            Go to your workflows
          </Button>
          {useRole("builder") && (
            <Button loading={task.working} onClick={() => task.start(restore)}>
              Restore
            </Button>
          )}
        </Group>
      </Stack>
    </Dialog>
  );
}
