import { Button } from "@mantine/core";
import { PencilRuler } from "lucide-react";
import { navigate } from "wouter/use-browser-location";
import { post } from "../api/http";
import type { SessionView } from "../contract";

/** Opens an empty canvas. `start` runs the work, and shows why it failed. */
export function StartByHand({ start }: { start: (work: () => Promise<unknown>) => void }) {
  const open = async () => navigate(`/sessions/${(await post<SessionView>("/sessions")).id}`);
  return (
    <Button
      variant="subtle"
      color="gray"
      px="xs"
      mr="auto"
      leftSection={<PencilRuler size={16} />}
      onClick={() => start(open)}
    >
      Build by hand
    </Button>
  );
}
