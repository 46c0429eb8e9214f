import { CloseButton, Tabs } from "@mantine/core";
import { useFocusReturn } from "@mantine/hooks";
import { useEffect, useRef } from "react";
import { usePast, useSession } from "../../../shared/session/store";
import { closePanel, openPanel, useView } from "../../../shared/session/view";
import { ErrorBoundary } from "../../../ui/ErrorBoundary";
import { lazyComponent } from "../../../ui/lazy";
import { ExamplesPanel } from "./examples/ExamplesPanel";
import { HistoryPanel } from "./history/HistoryPanel";
import { PublishPanel } from "./publish/PublishPanel";
import { RunPanel } from "./run/RunPanel";
import { StepPanel } from "./step/StepPanel";

/** A new tab is one line here; `openPanel(id)` opens it from anywhere. */
const PANELS = [
  { id: "step", label: "Step", Content: StepPanel },
  { id: "examples", label: "Examples", Content: ExamplesPanel },
  { id: "history", label: "History", Content: HistoryPanel },
  { id: "chat", label: "Chat", Content: lazyComponent(async () => (await import("./TryChat")).TryChat) },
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
    if (opened && !aside.current?.contains(document.activeElement)) aside.current?.focus();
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
            <ErrorBoundary what="This panel">
              <Content />
            </ErrorBoundary>
          </Tabs.Panel>
        ))}
      </Tabs>
    </aside>
  );
}
