import { useCallback, useEffect, useState } from "react";
import { get, messageOf } from "./http";

export interface Fetched<Data> {
  data?: Data;
  error?: string;
  reload: () => void;
}

/** The reply to a GET; asked again when `stamp` changes. With no path, nothing is asked. */
export function useFetched<Data>(path: string | null, stamp?: unknown): Fetched<Data> {
  const [reply, setReply] = useState<{ path: string; data?: Data; error?: string }>();
  const [attempt, setAttempt] = useState(0);

  useEffect(() => {
    if (path === null) return;
    let wanted = true;
    get<Data>(path).then(
      (data) => wanted && setReply({ path, data }),
      (error) => wanted && setReply({ path, error: messageOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [path, attempt, stamp]);

  const reload = useCallback(() => setAttempt((count) => count + 1), []);
  return reply?.path === path ? { ...reply, reload } : { reload };
}

/** Work that a click starts: whether it is under way, and why it last failed. */
export function useTask() {
  const [state, setState] = useState<{ working: boolean; error?: string }>({ working: false });
  const start = async (work: () => Promise<unknown>) => {
    if (state.working) return;
    setState({ working: true });
    try {
      await work();
      setState({ working: false });
    } catch (error) {
      setState({ working: false, error: messageOf(error) });
    }
  };
  return { ...state, start };
}

/** Calls `refresh` every so often while the tab is in sight. With no interval, never. */
export function usePolling(refresh: () => void, milliseconds: number | null) {
  useEffect(() => {
    if (milliseconds === null) return;
    const timer = setInterval(() => document.hidden || refresh(), milliseconds);
    return () => clearInterval(timer);
  }, [refresh, milliseconds]);
}
