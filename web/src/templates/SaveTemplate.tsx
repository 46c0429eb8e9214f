import { post } from "../api/http";
import { useGivenTitle } from "../builder/summary";
import type { NewTemplate } from "../contract";
import { useSession } from "../session/store";
import { TemplateName } from "./TemplateName";

/** Saves the open draft. */
export function SaveTemplate({ onSaved, onClose }: { onSaved: () => void; onClose: () => void }) {
  const workflow_id = useSession((state) => state.session?.workflow_id ?? "");
  const given = useGivenTitle();
  const suggested = useSession(({ canvas }) => given || canvas?.draft.title || canvas?.draft.name || "");
  return (
    <TemplateName
      title="Save as a template"
      label="Save"
      name={suggested}
      work={(title) => post("/templates", { workflow_id, title } satisfies NewTemplate).then(onSaved)}
      onClose={onClose}
    >
      It keeps a copy of the draft as it is now, with its examples and their data. You will find it on the home screen.
    </TemplateName>
  );
}
