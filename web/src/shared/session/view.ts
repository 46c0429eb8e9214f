// The open pane, panel and step. This state is neither stored nor sent.
import { create } from "zustand";

interface View {
  /** On a narrow screen only one of the two shows. */
  pane: "chat" | "canvas";
  /** The open tab of the side panel. */
  panel: string | null;
  step: string | null;
}

export const useView = create<View>(() => ({ pane: "chat", panel: null, step: null }));

export const showPane = (pane: View["pane"]) => useView.setState({ pane, panel: null, step: null });
export const openPanel = (panel: string) => useView.setState({ panel });
export const closePanel = () => useView.setState({ panel: null, step: null });
export const selectStep = (step: string) => useView.setState({ panel: "step", step });
