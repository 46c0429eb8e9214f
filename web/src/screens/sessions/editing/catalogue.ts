import { useEffect } from "react";
import { create } from "zustand";
import type { Fetched } from "../../../api/hooks";
import { get, messageOf } from "../../../api/http";
import type { Catalogue } from "../../../contract";
import type { Definitions } from "./schema";

export type Kinds = Omit<Catalogue, "definitions"> & { definitions: Definitions };

function reload() {
  get<Kinds>("/steps").then(
    (data) => useLoaded.setState({ data, error: undefined }),
    (error) => useLoaded.setState({ error: messageOf(error) }),
  );
}

const useLoaded = create<Fetched<Kinds>>(() => ({ reload }));

/** The kinds of step with their schemas, fetched once for the page. */
export function useCatalogue(): Fetched<Kinds> {
  useEffect(() => {
    if (!useLoaded.getState().data) reload();
  }, []);
  return useLoaded();
}
