import { Switch } from "@mantine/core";
import { put } from "../../api/http";
import { useAction } from "../../api/query";
import type { InventoryItem } from "../../contract";
import { useHasRole } from "../auth/user";

interface Props extends Pick<InventoryItem, "kind" | "name" | "audited"> {
  onChanged: () => unknown;
}

/** Marks a resource of any kind as audited. */
export function AuditSwitch({ kind, name, audited, onChanged }: Props) {
  const mutation = useAction();
  const allowed = useHasRole("publisher");
  return (
    <Switch
      size="xs"
      label="Audited"
      aria-label={`${name} is audited`}
      disabled={!allowed}
      checked={audited}
      error={mutation.error}
      onChange={() => mutation.run(() => put("/resources/audit", { kind, name, audited: !audited }).then(onChanged))}
    />
  );
}
