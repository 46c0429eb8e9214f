import { Button, Textarea } from "@mantine/core";
import { Trash2 } from "lucide-react";
import type { Note } from "../../../../contract";
import { reportFailure, useCanEdit } from "../../../../shared/session/edits";
import { removeNote } from "../../editing/commands";
import { Inspector } from "./Inspector";

export function NoteEditor({ id, notes }: { id: string; notes: Note[] }) {
  const canEdit = useCanEdit();
  return (
    <Inspector id={id} step={null} saved={{ notes }} definitions={{}}>
      {({ value, onChange }) => {
        const typed = value.notes as Note[];
        return (
          <>
            <Textarea
              label="Note"
              description="A remark on the canvas. It never runs."
              autoFocus={!notes.find((note) => note.id === id)?.text}
              autosize
              minRows={5}
              value={typed.find((note) => note.id === id)?.text ?? ""}
              onChange={({ target }) =>
                onChange({ notes: typed.map((note) => (note.id === id ? { id, text: target.value } : note)) })
              }
            />
            <Button
              size="xs"
              variant="subtle"
              color="gray"
              ml="auto"
              leftSection={<Trash2 size={14} />}
              disabled={!canEdit}
              onClick={() => reportFailure(removeNote(id))}
            >
              Remove the note
            </Button>
          </>
        );
      }}
    </Inspector>
  );
}
