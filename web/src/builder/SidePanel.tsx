import { CloseButton, Tabs } from "@mantine/core";
import { useFocusReturn } from "@mantine/hooks";
import { useEffect, useRef } from "react";
import { ExamplesPanel } from "../examples/ExamplesPanel";
import { PublishPanel } from "../publishing/PublishPanel";
import { HistoryPanel } from "../revisions/HistoryPanel";
import { RunPanel } from "../runs/RunPanel";
import { usePast, useSession } from "../session/store";
import { StepPanel } from "../step/StepPanel";
import { Boundary } from "../ui/Boundary";
import { lazily } from "../ui/lazily";
import { closePanel, openPanel, useView } from "./view";

/** A new tab is one line here; `openPanel(id)` opens it from anywhere. */
const PANELS = [
  { id: "step", label: "Step", Content: StepPanel },
  { id: "examples", label: "Examples", Content: ExamplesPanel },
  { id: "history", label: "History", Content: HistoryPanel },
  { id: "chat", label: "Chat", Content: lazily(async () => (await import("../talk/TryChat")).TryChat) },
  { id: "run", label: "Run", Content: RunPanel },
  { id: "publish", label: "Publish", Content: PublishPanel },
];

export function SidePanel() {
  const panel = useView((view) => view.panel);
  const past = usePast();
  const isChat = useSession((state) => Boolean(state.canvas?.draft.chat));
  const panels = PANELS.filter(({ id }) => (past ? id === "step" : id !== "chat" || isChat || panel === id));
  const opened = panel !== null;
  const aside = useRef<HTMLElement>(null);
  useFocusReturn({ opened });
  useEffect(() => {
    if (opened) aside.current?.focus();
  }, [opened]);

  if (!opened) return null;
  return (
    <aside
      ref={aside}
      className="side-panel"
      aria-label="Details"
      tabIndex={-1}
      onKeyDown={({ key }) => key === "Escape" && closePanel()}
    >
      {/* A click between the controls leaves the focus here, where Delete does not remove the step. */}
      <Tabs tabIndex={-1} value={panel} onChange={(id) => id && openPanel(id)} keepMounted={false}>
        <div className="panel-tabs">
          <Tabs.List pl="xs" pt={4}>
            {panels.map(({ id, label }) => (
              <Tabs.Tab key={id} value={id} px={panels.length > 5 ? 6 : 10}>
                {label}
              </Tabs.Tab>
            ))}
          </Tabs.List>
          <CloseButton pos="absolute" top={6} right={10} aria-label="Close the panel" onClick={closePanel} />
        </div>
        {panels.map(({ id, Content }) => (
          <Tabs.Panel key={id} value={id} p="md">
            <Boundary what="This panel">
              <Content />
            </Boundary>
          </Tabs.Panel>
        ))}
      </Tabs>
    </aside>
  );
}
