import { SegmentedControl } from "@mantine/core";
import { showPane, useView } from "../../shared/session/view";
import { ErrorBoundary } from "../../ui/ErrorBoundary";
import { Canvas } from "./canvas/Canvas";
import { Conversation } from "./conversation/Conversation";
import { SidePanel } from "./panels/SidePanel";

export function SessionLayout() {
  return (
    <main>
      <Conversation />
      <ErrorBoundary what="The canvas">
        <Canvas />
      </ErrorBoundary>
      <SidePanel />
    </main>
  );
}

const PANES = [
  { value: "chat", label: "Chat" },
  { value: "canvas", label: "Canvas" },
];

/** Switches between the conversation and the canvas on a narrow screen. */
export function PaneSwitch() {
  // Neither is selected while the side panel covers them, so that a tap on either closes the panel.
  const pane = useView((view) => (view.panel ? "" : view.pane));
  return (
    <SegmentedControl
      key={String(pane === "")}
      className="builder-panes"
      size="xs"
      data={PANES}
      value={pane}
      onChange={(value) => showPane(value as "chat" | "canvas")}
    />
  );
}
