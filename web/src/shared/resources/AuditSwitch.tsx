import { Switch } from "@mantine/core";
import { put } from "../../api/http";
import { useAction } from "../../api/query";
import type { InventoryItem } from "../../contract";
import { useHasRole } from "../auth/user";

interface Props extends Pick<InventoryItem, "kind" | "name" | "audited"> {
  onChanged: () => unknown;
}

/** The one way in the page to vouch for a resource of any kind. */
export function AuditSwitch({ kind, name, audited, onChanged }: Props) {
  const task = useAction();
  const allowed = useHasRole("publisher");
  return (
    <Switch
      size="xs"
      label="Audited"
      aria-label={`${name} is audited`}
      disabled={!allowed}
      checked={audited}
      error={task.error}
      onChange={() => task.run(() => put("/resources/audit", { kind, name, audited: !audited }).then(onChanged))}
    />
  );
}
