// Sets up TanStack Query, which does all fetching and polling.
import {
  focusManager,
  notifyManager,
  QueryClient,
  type QueryKey,
  queryOptions,
  skipToken,
  type UseQueryResult,
  useMutation,
} from "@tanstack/react-query";
import { useState } from "react";
import { get } from "./http";

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      retry: false,
      networkMode: "always", // the server is often on this machine, and answers without a network
      gcTime: 0, // a screen that is opened again must not show old data first
      refetchOnWindowFocus: false,
      structuralSharing: false, // it ignores the order of keys, which is the order of a table's columns
    },
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

// The default timer would let a second click through, and make a dropped node jump back for a frame.
notifyManager.setScheduler(queueMicrotask);

// The default event, `visibilitychange`, misses a switch between two windows that are side by side.
focusManager.setEventListener((onFocus) => {
  const listener = () => onFocus();
  globalThis.addEventListener?.("focus", listener);
  return () => globalThis.removeEventListener?.("focus", listener);
});

/** Query options for a GET. A null path disables the query. Queries in one `group` can be refreshed together. */
export const apiQuery = <Data>(path: string | null, group = "api") =>
  queryOptions({ queryKey: [group, path], queryFn: path === null ? skipToken : () => get<Data>(path) });

/** Refetches after a change. Invalidating alone would keep a first request that began before the change. */
export function refresh({ queryKey }: { queryKey: QueryKey }) {
  queryClient.cancelQueries({ queryKey });
  return queryClient.invalidateQueries({ queryKey });
}

/** Puts data in the cache, and cancels any request that could replace it with older data. */
export function setData<Data>({ queryKey }: { queryKey: QueryKey }, data: Data) {
  queryClient.cancelQueries({ queryKey });
  queryClient.setQueryData(queryKey, data);
}

/** A query without data clears its error on every refetch. This keeps the message, so that polling does not flicker. */
export function useErrorMessage({ error, isPending, errorUpdateCount }: UseQueryResult) {
  const [last, setLast] = useState(error);
  if (error && error !== last) setLast(error);
  return (isPending && errorUpdateCount > 0 ? last : error)?.message;
}

/** One mutation for all of a component's buttons. It ignores a click while an earlier one is pending. */
export function useAction() {
  const { mutate, isPending, error, reset } = useMutation({ mutationFn: (work: () => Promise<unknown>) => work() });
  function run(work: () => Promise<unknown>) {
    if (!isPending) mutate(work);
  }
  return { run, isPending, error: error?.message, reset };
}
