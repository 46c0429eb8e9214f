import { create } from "zustand";
import type { Drawn } from "../canvas/picture";

/** Two revisions that the canvas shows in place of the draft, the newer as a ghost over the older. */
export const useComparison = create<{ shown?: Drawn & { title: string } }>(() => ({}));
