import { useLayoutEffect } from "react";
import { openSession } from "../../shared/session/socket";
import { useSession } from "../../shared/session/store";
import { showPane, useView } from "../../shared/session/view";
import { Page } from "../../ui/Page";
import { NotFound } from "../../ui/States";
import { RemovedDialog } from "./SessionDialogs";
import { SessionLayout } from "./SessionLayout";
import { useFreshSummary } from "./summary";
import { TopBar } from "./TopBar";
import "./session.css";

export function SessionScreen({ id }: { id: string }) {
  const missing = useSession((state) => state.missing);
  const summary = useFreshSummary();
  const pane = useView((view) => view.pane);

  useLayoutEffect(() => {
    showPane("chat");
    return openSession(id);
  }, [id]);

  if (missing || summary.missing) {
    return (
      <Page title="Not found">
        <NotFound>{missing ?? "This workflow was erased."}</NotFound>
      </Page>
    );
  }
  return (
    <div className="builder" data-pane={pane}>
      <TopBar />
      <SessionLayout />
      {summary.data?.removed_at && <RemovedDialog workflow={summary.data} onRestored={summary.reload} />}
    </div>
  );
}
