import { useCallback, useEffect, useState } from "react";
import { get, messageOf, RequestError } from "./http";

export interface Fetched<Data> {
  data?: Data;
  error?: string;
  /** The error is that there is no such thing. */
  missing?: boolean;
  reload: () => void;
}

/** The reply to a GET; asked again when `stamp` changes. With no path, nothing is asked. */
export function useFetched<Data>(path: string | null, stamp?: unknown, ask = get<Data>): Fetched<Data> {
  const [reply, setReply] = useState<{ path: string } & Omit<Fetched<Data>, "reload">>();
  const [attempt, setAttempt] = useState(0);

  useEffect(() => {
    if (path === null) return;
    let wanted = true;
    ask(path).then(
      (data) => wanted && setReply({ path, data }),
      (error) => {
        const missing = error instanceof RequestError && error.status === 404;
        const failure = { path, error: messageOf(error), missing };
        if (wanted) setReply((last) => (last?.path === path && !missing ? { ...last, ...failure } : failure));
      },
    );
    return () => {
      wanted = false;
    };
  }, [path, attempt, stamp, ask]);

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
