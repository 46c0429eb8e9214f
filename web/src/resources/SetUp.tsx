import { useEffect } from "react";
import { AddConnection } from "../connections/AddConnection";
import type { Need } from "../contract";
import { NewBase } from "../knowledge/NewBase";
import { knowledge } from "../knowledge/store";
import { NewSecret } from "../settings/SecretSettings";
import { Dialog } from "../ui/Dialog";

export type Wanted = Pick<Need, "kind" | "name" | "connection_kind">;

/** The form for a base, a connection or a secret that a workflow names, with that name and kind filled in. */
export function SetUp({ wanted: { kind, name, connection_kind }, onClose }: { wanted: Wanted; onClose: () => void }) {
  useEffect(() => {
    if (kind === "knowledge") knowledge.reload();
  }, [kind]);
  return (
    <Dialog title={kind === "knowledge" ? "Add a knowledge base" : `Set up ${name}`} onClose={onClose}>
      {kind === "knowledge" ? (
        <NewBase named={name} onAdded={(clean) => clean && onClose()} />
      ) : kind === "secret" ? (
        <NewSecret named={name} taken={[]} onSaved={onClose} />
      ) : (
        <AddConnection name={name} kind={connection_kind ?? undefined} onSaved={onClose} />
      )}
    </Dialog>
  );
}
