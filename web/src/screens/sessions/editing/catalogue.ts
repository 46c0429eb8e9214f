import { useQuery } from "@tanstack/react-query";
import { apiQuery } from "../../../api/query";
import type { Catalogue } from "../../../contract";
import type { Definitions } from "./schema";

export type Kinds = Omit<Catalogue, "definitions"> & { definitions: Definitions };

/** The kinds of step with their schemas. They do not change while the page is open. */
export const useCatalogue = () => useQuery({ ...apiQuery<Kinds>("/steps"), staleTime: Infinity, gcTime: Infinity });
