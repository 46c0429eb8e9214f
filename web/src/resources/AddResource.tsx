import { Button } from "@mantine/core";
import { Plus } from "lucide-react";
import { useRole } from "../access/store";
import type { ConnectionInfo, Resource } from "../contract";
import { ConnectModel } from "../models/ConnectModel";
import type { Wanted } from "./SetUp";

/** Adds what a plan wants, or another of its kind, without leaving the chat. */
export function AddResource({ best, onSetUp }: { best: Resource; onSetUp: (wanted: Wanted) => void }) {
  const [kind, named = ""] = best.want.split(":");
  const lacking = best.state !== "ready";
  const look = { size: "compact-sm", variant: lacking ? "filled" : "subtle", w: "fit-content", fz: 13 };
  const isBase = best.kind === "knowledge";
  const allowed = useRole(isBase ? "builder" : "admin");

  if (best.kind === "model") {
    return (
      lacking && (
        <ConnectModel {...look} neededAs={named || undefined}>
          {named ? `Connect the model ${named}` : "Connect a model"}
        </ConnectModel>
      )
    );
  }
  if (!allowed || (!isBase && !lacking)) return null;
  const wanted: Wanted = isBase
    ? { kind: "knowledge", name: named, connection_kind: null }
    : { kind: "connection", name: best.name, connection_kind: kind as ConnectionInfo["kind"] };
  return (
    <Button {...look} leftSection={<Plus size={14} />} onClick={() => onSetUp(wanted)}>
      {isBase ? `Add ${lacking ? "your" : "other"} documents` : `Set up ${best.name}`}
    </Button>
  );
}
