import { useWindowEvent } from "@mantine/hooks";
import { useEffect } from "react";
import { shared } from "../../api/shared";
import type { ConnectionList } from "../../contract";

export const connections = shared<ConnectionList>("/connections");

/** The connections, asked for again each time that a part which shows them appears, or the window is returned to. */
export function useConnections() {
  useEffect(() => {
    connections.reload();
  }, []);
  useWindowEvent("focus", connections.reload);
  return connections.use();
}

export const connectionPath = (name: string) => `/connections/${encodeURIComponent(name)}`;
