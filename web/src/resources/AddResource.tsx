import { Button } from "@mantine/core";
import { Plus } from "lucide-react";
import { useState } from "react";
import { useRole } from "../access/store";
import { AddConnection } from "../connections/AddConnection";
import type { ConnectionInfo, Resource } from "../contract";
import { NewBase } from "../knowledge/NewBase";
import { knowledge } from "../knowledge/store";
import { ConnectModel } from "../models/ConnectModel";
import { Dialog } from "../ui/Dialog";

/** Adds what a plan wants, or another of its kind, without leaving the chat. */
export function AddResource({ best, onAdded }: { best: Resource; onAdded: () => void }) {
  const [opened, setOpened] = useState(false);
  const [kind, wanted = ""] = best.want.split(":");
  const lacking = best.state !== "ready";
  const look = { size: "compact-sm", variant: lacking ? "filled" : "subtle", w: "fit-content", fz: 13 };
  const allowed = useRole(best.kind === "knowledge" ? "builder" : "admin");

  if (best.kind === "model") {
    return (
      lacking && (
        <ConnectModel {...look} neededAs={wanted || undefined} onSaved={onAdded}>
          {wanted ? `Connect the model ${wanted}` : "Connect a model"}
        </ConnectModel>
      )
    );
  }
  const isBase = best.kind === "knowledge";
  if (!allowed || (!isBase && !lacking)) return null;

  function open() {
    if (isBase) knowledge.reload();
    setOpened(true);
  }

  /** The card is renewed only now, because that takes the dialog and its messages away. */
  function close() {
    setOpened(false);
    onAdded();
  }

  return (
    <>
      <Button {...look} leftSection={<Plus size={14} />} onClick={open}>
        {isBase ? `Add ${lacking ? "your" : "other"} documents` : `Set up ${best.name}`}
      </Button>
      {opened && (
        <Dialog title={isBase ? "Add a knowledge base" : `Set up ${best.name}`} onClose={close}>
          {isBase ? (
            <NewBase named={wanted} onAdded={(clean) => clean && close()} />
          ) : (
            <AddConnection name={best.name} kind={kind as ConnectionInfo["kind"]} onSaved={close} />
          )}
        </Dialog>
      )}
    </>
  );
}
