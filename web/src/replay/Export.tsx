import { Button, Group, Stack, Text } from "@mantine/core";
import { Download } from "lucide-react";
import { apiAddress } from "../api/pageKey";
import { Dialog } from "../ui/Dialog";

export function Export({ sessionId, onClose }: { sessionId: string; onClose: () => void }) {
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
            href={apiAddress(`/sessions/${sessionId}/recording`)}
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
