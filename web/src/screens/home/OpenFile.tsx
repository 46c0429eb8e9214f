import { Button, FileButton, Portal } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { FolderOpen } from "lucide-react";
import { useRef, useState } from "react";
import { messageOf, upload } from "../../api/http";
import type { WorkflowFile } from "../../contract";
import { startSession } from "../../shared/session/start";
import { Empty } from "../../ui/States";

/** Parses the file before creating a session, so that a bad file leaves no empty session. */
async function open(files: File[]) {
  const [file] = files;
  if (!file || files.length > 1) throw new Error("Drop one workflow file at a time.");
  const opened = await upload<WorkflowFile>("/read/workflow", file).catch((error) => {
    throw new Error(`${file.name} was not opened. ${messageOf(error)}`);
  });
  await startSession({ kind: "open_workflow", ...opened, file: file.name });
}

const carriesFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files") ?? false;

/** Opens a Sayflow or Dify file that is picked with this button, or dropped anywhere on the screen. */
export function OpenFile({ run: startSession }: { run: (work: () => Promise<unknown>) => void }) {
  const reset = useRef<() => void>(null);
  /** Counts nested drag events. `dragenter` fires before `dragleave`, so this is 0 only outside the window. */
  const [depth, setDepth] = useState(0);

  useWindowEvent("dragenter", (event) => carriesFiles(event) && setDepth((depth) => depth + 1));
  useWindowEvent("dragleave", (event) => carriesFiles(event) && setDepth((depth) => Math.max(0, depth - 1)));
  useWindowEvent("dragover", (event) => carriesFiles(event) && event.preventDefault());
  useWindowEvent("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    setDepth(0);
    const files = [...(event.dataTransfer?.files ?? [])];
    startSession(() => open(files));
  });

  function pick(file: File | null) {
    reset.current?.();
    if (file) startSession(() => open([file]));
  }

  return (
    <>
      <FileButton resetRef={reset} onChange={pick} inputProps={{ "aria-label": "Workflow file" }}>
        {(props) => (
          <Button
            {...props}
            variant="subtle"
            color="gray"
            px="xs"
            title="Or drop one anywhere on this screen"
            leftSection={<FolderOpen size={16} />}
          >
            Open a Dify or Sayflow file
          </Button>
        )}
      </FileButton>
      {depth > 0 && (
        <Portal>
          <div className="drop-here">
            <Empty icon={FolderOpen} title="Drop it to open it">
              A Dify or Sayflow workflow file. Opening it runs nothing.
            </Empty>
          </div>
        </Portal>
      )}
    </>
  );
}
