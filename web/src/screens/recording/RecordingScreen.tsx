import { Alert, Button, Code, FileButton, Group, Stack } from "@mantine/core";
import { CircleAlert, CircleCheck, History } from "lucide-react";
import { useRef, useState } from "react";
import { upload } from "../../api/http";
import { useAction } from "../../api/query";
import type { Divergence, OpenedRecording, SessionSnapshot } from "../../contract";
import { Page } from "../../ui/Page";
import { Empty, ErrorMessage } from "../../ui/States";
import { ReadOnlySession } from "../sessions/past/ReadOnlySession";

export function RecordingScreen() {
  const [opened, setOpened] = useState<{ name: string; snapshot: SessionSnapshot; divergence: Divergence | null }>();
  const [turn, setTurn] = useState<number>();
  const mutation = useAction();
  const resetFile = useRef<() => void>(null);

  const open = (file: File) =>
    mutation.run(async () => {
      resetFile.current?.();
      const { frames, divergence } = await upload<OpenedRecording>("/read/recording", file);
      setOpened({ name: file.name, snapshot: { frames, since: 0, last_turn: frames.at(-1)?.turn ?? 0 }, divergence });
      setTurn(divergence?.turn);
    });

  if (opened) {
    return (
      <ReadOnlySession
        title={opened.name}
        snapshot={opened.snapshot}
        turn={turn}
        onTurn={setTurn}
        marked={opened.divergence?.turn}
        exitButton={<Button onClick={() => setOpened(undefined)}>Close the recording</Button>}
      >
        <Verdict divergence={opened.divergence} onTurn={setTurn} />
      </ReadOnlySession>
    );
  }
  return (
    <Page title="Open a recording">
      <Stack>
        <Empty icon={History} title="Open a recording" alone>
          <div>
            Step through a recorded conversation, and see whether it still goes the same way. Nothing is run or saved.
            To make one, export a conversation from its More menu.
          </div>
          <FileButton
            resetRef={resetFile}
            onChange={(file) => file && open(file)}
            inputProps={{ "aria-label": "Recording file" }}
          >
            {(props) => (
              <Button {...props} mt="md" loading={mutation.isPending}>
                Choose a file
              </Button>
            )}
          </FileButton>
        </Empty>
        <ErrorMessage>{mutation.error}</ErrorMessage>
      </Stack>
    </Page>
  );
}

function Verdict({ divergence, onTurn }: { divergence: Divergence | null; onTurn: (turn: number) => void }) {
  if (!divergence) {
    return (
      <Alert color="teal" p="xs" icon={<CircleCheck size={16} />}>
        Replayed just now: every turn came out as it was recorded.
      </Alert>
    );
  }
  const [cause, ...diff] = divergence.message.split("\n");
  return (
    <Alert color="red" p="xs" icon={<CircleAlert size={16} />}>
      <Group justify="space-between" gap="xs">
        <span className="prose">
          The replay differs at turn {divergence.turn}. Chat and canvas show what was recorded. {cause}
        </span>
        <Button size="compact-xs" variant="default" onClick={() => onTurn(divergence.turn)}>
          Go to turn {divergence.turn}
        </Button>
      </Group>
      {diff.length > 0 && (
        <Code block mt={6} className="replay-diff prose" tabIndex={0}>
          {diff.map((line, index) => (
            <div key={index} data-sign={line[0]}>
              {line}
            </div>
          ))}
        </Code>
      )}
    </Alert>
  );
}
