import { Button } from "@mantine/core";
import { Wrench } from "lucide-react";
import { useHasRole } from "../../../shared/auth/user";
import { send } from "../../../shared/session/socket";
import { useOffer } from "../../../shared/session/store";
import { showPane } from "../../../shared/session/view";

/** Asks the session to repair a failed run, or the draft if no run is given. */
export function FixButton({ runId }: { runId?: string }) {
  const offered = useOffer("fix") !== undefined;
  if (!useHasRole("builder") || !(offered || runId)) return null;

  function fix() {
    send({ kind: "fix", run_id: runId });
    showPane("chat");
  }

  return (
    <div>
      <Button size="xs" disabled={!offered} leftSection={<Wrench size={14} />} onClick={fix}>
        Fix this
      </Button>
      {!offered && " First answer what is waiting in the chat."}
    </div>
  );
}
