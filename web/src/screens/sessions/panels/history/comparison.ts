import { create } from "zustand";
import type { CanvasContent } from "../../canvas/graph";

/** Two revisions that the canvas shows in place of the draft, the newer as a ghost over the older. */
export const useComparison = create<{ shown?: CanvasContent & { title: string } }>(() => ({}));
