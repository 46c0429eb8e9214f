import { useLayoutEffect } from "react";
import { openSession } from "../../shared/session/socket";
import { useSession } from "../../shared/session/store";
import { showPane, useView } from "../../shared/session/view";
import { Page } from "../../ui/Page";
import { NotFound } from "../../ui/States";
import { RemovedDialog } from "./SessionDialogs";
import { SessionLayout } from "./SessionLayout";
import { TopBar } from "./TopBar";
import "./session.css";
import { isNotFound } from "../../api/http";
import { CustomTitleContext, useSummary } from "./summary";

export function SessionScreen({ id }: { id: string }) {
  const missing = useSession((state) => state.missing);
  const summary = useSummary();
  const pane = useView((view) => view.pane);

  useLayoutEffect(() => {
    showPane("chat");
    return openSession(id);
  }, [id]);

  if (missing || isNotFound(summary.error)) {
    return (
      <Page title="Not found">
        <NotFound>{missing ?? "This workflow was erased."}</NotFound>
      </Page>
    );
  }
  return (
    <div className="builder" data-pane={pane}>
      <CustomTitleContext value={summary.data?.renamed ? summary.data.title : undefined}>
        <TopBar summary={summary.data} />
        <SessionLayout />
      </CustomTitleContext>
      {summary.data?.removed_at && <RemovedDialog workflow={summary.data} onRestored={() => summary.refetch()} />}
    </div>
  );
}
