import { Button } from "@mantine/core";
import { Plus } from "lucide-react";
import type { ConnectionInfo, Resource } from "../../../contract";
import { useHasRole } from "../../../shared/auth/user";
import { ConnectModel } from "../../../shared/resources/ConnectModel";
import type { RequiredResource } from "./SetupDialog";

/** A button that adds a resource which the plan needs, without leaving the conversation. */
export function AddResource({ best, onSetUp }: { best: Resource; onSetUp: (wanted: RequiredResource) => void }) {
  const [kind, named = ""] = best.want.split(":");
  const lacking = best.state !== "ready";
  const look = { size: "compact-sm", variant: lacking ? "filled" : "subtle", w: "fit-content", fz: 13 };
  const isBase = best.kind === "knowledge";
  const allowed = useHasRole(isBase ? "builder" : "admin");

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
  const wanted: RequiredResource = isBase
    ? { kind: "knowledge", name: named, connection_kind: null }
    : { kind: "connection", name: best.name, connection_kind: kind as ConnectionInfo["kind"] };
  return (
    <Button {...look} leftSection={<Plus size={14} />} onClick={() => onSetUp(wanted)}>
      {isBase ? `Add ${lacking ? "your" : "other"} documents` : `Set up ${best.name}`}
    </Button>
  );
}
