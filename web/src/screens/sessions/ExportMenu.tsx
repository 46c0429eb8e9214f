import { ActionIcon, Button, Group, Menu, Stack, Text } from "@mantine/core";
import { Download } from "lucide-react";
import { useState } from "react";
import { get, messageOf } from "../../api/http";
import { useAction } from "../../api/query";
import type { ExportedFile } from "../../contract";
import { workflowPath } from "../../shared/session/edits";
import { useSession } from "../../shared/session/store";
import { download } from "../../shared/values/files";
import { Dialog } from "../../ui/Dialog";
import { BulletList } from "../../ui/Section";
import { ErrorMessage } from "../../ui/States";

const FORMATS = { sayflow: "Sayflow file", dify: "Dify file" };

const save = ({ name, text }: ExportedFile) => download({ name, $text: text });

/** Downloads the export at once, unless there are notes or an error to show first. */
export function ExportMenu() {
  const built = useSession((state) => Boolean(state.canvas?.draft.steps.length));
  const [outcome, setOutcome] = useState<{ file?: ExportedFile; refusal?: string }>();
  const mutation = useAction();
  const close = () => setOutcome(undefined);

  async function exportAs(format: string) {
    try {
      const file = await get<ExportedFile>(`${workflowPath()}/export?to=${format}`);
      if (file.notes.length > 0) setOutcome({ file });
      else save(file);
    } catch (error) {
      setOutcome({ refusal: messageOf(error) });
    }
  }

  if (!built) return null;
  const file = outcome?.file;
  return (
    <>
      <Menu position="bottom-end" shadow="md">
        <Menu.Target>
          <ActionIcon
            variant="subtle"
            color="gray"
            size="lg"
            title="Export"
            aria-label="Export"
            loading={mutation.isPending}
          >
            <Download size={17} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Label>Export the draft as a</Menu.Label>
          {Object.entries(FORMATS).map(([format, label]) => (
            <Menu.Item key={format} onClick={() => mutation.run(() => exportAs(format))}>
              {label}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
      {outcome && (
        <Dialog title={file ? `Export ${file.name}` : "Not exported"} onClose={close}>
          <Stack gap="sm">
            <ErrorMessage>{outcome.refusal}</ErrorMessage>
            {file ? (
              <>
                <BulletList title="Before you open it there" items={file.notes} />
                <Group justify="end">
                  <Button
                    leftSection={<Download size={15} />}
                    onClick={() => {
                      save(file);
                      close();
                    }}
                  >
                    Download the file
                  </Button>
                </Group>
              </>
            ) : (
              <Text size="sm">The draft is unchanged.</Text>
            )}
          </Stack>
        </Dialog>
      )}
    </>
  );
}
