import { useEffect } from "react";
import { shared } from "../api/shared";
import type { ConnectionList } from "../contract";

export const connections = shared<ConnectionList>("/connections");

/** The connections, asked for again each time that a part which shows them appears. */
export function useConnections() {
  useEffect(() => {
    connections.reload();
  }, []);
  return connections.use();
}

export const pathOf = (name: string) => `/connections/${encodeURIComponent(name)}`;
