import { SegmentedControl } from "@mantine/core";
import { showPane, useView } from "./view";

const PANES = [
  { value: "chat", label: "Chat" },
  { value: "canvas", label: "Canvas" },
];

/** On a narrow screen, the choice between the two. */
export function Panes() {
  const pane = useView((view) => view.pane);
  return (
    <SegmentedControl
      className="builder-panes"
      size="xs"
      data={PANES}
      value={pane}
      onChange={(value) => showPane(value as typeof pane)}
    />
  );
}
