import { Button, Group, Stack, Text } from "@mantine/core";
import { Download } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { apiUrl, post } from "../../api/http";
import { useAction } from "../../api/query";
import type { NewTemplate, WorkflowSummary } from "../../contract";
import { useHasRole } from "../../shared/auth/user";
import { useSession } from "../../shared/session/store";
import { TemplateNameDialog } from "../../shared/workflow/TemplateNameDialog";
import { Dialog } from "../../ui/Dialog";
import { ErrorMessage } from "../../ui/States";
import { useCustomTitle } from "./summary";

export function ExportSessionDialog({ sessionId, onClose }: { sessionId: string; onClose: () => void }) {
  return (
    <Dialog title="Export this session" onClose={onClose}>
      <Stack gap="sm">
        <Text size="sm">
          A recording is a test: <code>sayflow replay</code> checks that the session still goes the same way, with no
          model or network. It can also be opened from the home page.
        </Text>
        <Text size="sm">
          <b>It holds your own data:</b> what you typed, your examples, and their results. Read it before you share it.
          It holds no saved secret, only a secret's name.
        </Text>
        <Group justify="end">
          <Button
            component="a"
            download
            href={apiUrl(`/sessions/${sessionId}/recording`)}
            leftSection={<Download size={15} />}
            onClick={onClose}
          >
            Download the recording
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}

/** Saves the open draft. */
export function SaveTemplate({ onSaved, onClose }: { onSaved: () => void; onClose: () => void }) {
  const workflow_id = useSession((state) => state.session?.workflow_id ?? "");
  const given = useCustomTitle();
  const suggested = useSession(({ canvas }) => given || canvas?.draft.title || canvas?.draft.name || "");
  return (
    <TemplateNameDialog
      title="Save as a template"
      label="Save"
      name={suggested}
      work={(title) => post("/templates", { workflow_id, title } satisfies NewTemplate).then(onSaved)}
      onClose={onClose}
    >
      It keeps a copy of the draft as it is now, with its examples and their data. You will find it on the home screen.
    </TemplateNameDialog>
  );
}

/** This is a dialog, and not a screen, so that unsaved input under it is kept. */
export function RemovedDialog({ workflow, onRestored }: { workflow: WorkflowSummary; onRestored: () => void }) {
  const mutation = useAction();
  const leave = () => navigate("/");
  const restore = () => post(`/workflows/${workflow.id}/restore`).then(onRestored);
  return (
    <Dialog title={`“${workflow.title}” was removed`} onClose={leave}>
      <Stack>
        <Text size="sm">
          It cannot be changed or run until it is restored. If it was live, restoring can make it live again.
        </Text>
        <ErrorMessage>{mutation.error}</ErrorMessage>
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={leave}>
            Go to your workflows
          </Button>
          {useHasRole("builder") && (
            <Button loading={mutation.isPending} onClick={() => mutation.run(restore)}>
              Restore
            </Button>
          )}
        </Group>
      </Stack>
    </Dialog>
  );
}
