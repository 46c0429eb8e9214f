import { SegmentedControl } from "@mantine/core";
import { showPane, useView } from "./view";

const PANES = [
  { value: "chat", label: "Chat" },
  { value: "canvas", label: "Canvas" },
];

/** On a narrow screen, the choice between the two. */
export function Panes() {
  // The side panel covers both, and a tap on either closes it.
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
