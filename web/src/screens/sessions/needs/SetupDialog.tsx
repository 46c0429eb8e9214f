import type { Need } from "../../../contract";
import { AddConnection } from "../../../shared/resources/AddConnection";
import { NewKnowledgeBase } from "../../../shared/resources/NewKnowledgeBase";
import { NewSecret } from "../../../shared/resources/NewSecret";
import { Dialog } from "../../../ui/Dialog";

export type RequiredResource = Pick<Need, "kind" | "name" | "connection_kind">;

/** Opens the form for a knowledge base, connection or secret, with the needed name and kind filled in. */
export function SetupDialog({
  wanted: { kind, name, connection_kind },
  onClose,
}: {
  wanted: RequiredResource;
  onClose: () => void;
}) {
  return (
    <Dialog title={kind === "knowledge" ? "Add a knowledge base" : `Set up ${name}`} onClose={onClose}>
      {kind === "knowledge" ? (
        <NewKnowledgeBase named={name} onAdded={(clean) => clean && onClose()} />
      ) : kind === "secret" ? (
        <NewSecret named={name} taken={[]} onSaved={onClose} />
      ) : (
        <AddConnection name={name} kind={connection_kind ?? undefined} onSaved={onClose} />
      )}
    </Dialog>
  );
}
