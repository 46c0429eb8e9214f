import { Button, Group, Stack, Text, Textarea } from "@mantine/core";
import { getHotkeyHandler } from "@mantine/hooks";
import { Trash2 } from "lucide-react";
import { useTask } from "../api/hooks";
import type { Note } from "../contract";
import { useKept } from "../session/kept";
import { useSession } from "../session/store";
import { Problem } from "../ui/States";
import { useCanEdit } from "./change";
import { removeNote, rewriteNote } from "./gestures";

export function NoteEditor({ note }: { note: Note }) {
  const [text, setText] = useKept(`${useSession((state) => state.id)}:note:${note.id}`, note.text);
  const canEdit = useCanEdit();
  const task = useTask();
  const dirty = text !== note.text;
  const andForget = (work: () => Promise<unknown>) =>
    task.start(async () => {
      await work();
      setText(undefined);
    });
  const save = () => dirty && canEdit && andForget(() => rewriteNote({ ...note, text }));

  return (
    <Stack gap="sm">
      <Textarea
        label="Note"
        description="A remark on the canvas. It never runs."
        autosize
        minRows={5}
        value={text}
        readOnly={task.working}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={getHotkeyHandler([["mod+S", save]])}
      />
      <Problem>{task.error}</Problem>
      <Group gap="xs">
        <Button size="xs" disabled={!dirty || !canEdit} onClick={save}>
          Save
        </Button>
        {dirty && (
          <Text size="xs" c="dimmed">
            Not saved yet
          </Text>
        )}
        <Button
          size="xs"
          variant="subtle"
          color="gray"
          ml="auto"
          leftSection={<Trash2 size={14} />}
          disabled={!canEdit}
          onClick={() => andForget(() => removeNote(note))}
        >
          Remove the note
        </Button>
      </Group>
    </Stack>
  );
}
