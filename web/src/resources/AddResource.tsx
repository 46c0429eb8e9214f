import { Button } from "@mantine/core";
import { Plus } from "lucide-react";
import { useState } from "react";
import type { Resource } from "../contract";
import { NewBase } from "../knowledge/NewBase";
import { knowledge } from "../knowledge/store";
import { ConnectModel } from "../models/ConnectModel";
import { Dialog } from "../ui/Dialog";

/** Adds what a plan wants, or another of its kind, without leaving the chat. */
export function AddResource({ best, onAdded }: { best: Resource; onAdded: () => void }) {
  const [opened, setOpened] = useState(false);
  const [, wanted = ""] = best.want.split(":");
  const lacking = best.state !== "ready";
  const look = { size: "compact-sm", variant: lacking ? "filled" : "subtle", w: "fit-content", fz: 13 };
  const close = () => setOpened(false);

  if (best.kind === "model") {
    return (
      lacking && (
        <ConnectModel {...look} neededAs={wanted || undefined} onSaved={onAdded}>
          {wanted ? `Connect the model ${wanted}` : "Connect a model"}
        </ConnectModel>
      )
    );
  }
  if (best.kind !== "knowledge") return null;

  function open() {
    knowledge.reload();
    setOpened(true);
  }

  function added(clean = true) {
    onAdded();
    if (clean) close();
  }

  return (
    <>
      <Button {...look} leftSection={<Plus size={14} />} onClick={open}>
        {lacking ? "Add your documents" : "Add other documents"}
      </Button>
      {opened && (
        <Dialog title="Add a knowledge base" onClose={close}>
          <NewBase named={wanted} onAdded={added} />
        </Dialog>
      )}
    </>
  );
}
