import { useLayoutEffect } from "react";
import { follow } from "../session/link";
import { useSession } from "../session/store";
import { Page } from "../ui/Page";
import { Missing } from "../ui/States";
import { Removed } from "./Removed";
import { useFreshSummary } from "./summary";
import { TopBar } from "./TopBar";
import { showPane, useView } from "./view";
import { Workbench } from "./Workbench";
import "./builder.css";

export function BuilderScreen({ id }: { id: string }) {
  const missing = useSession((state) => state.missing);
  const summary = useFreshSummary();
  const pane = useView((view) => view.pane);

  useLayoutEffect(() => {
    showPane("chat");
    return follow(id);
  }, [id]);

  if (missing || summary.missing) {
    return (
      <Page title="Not found">
        <Missing>{missing ?? "This workflow was erased."}</Missing>
      </Page>
    );
  }
  return (
    <div className="builder" data-pane={pane}>
      <TopBar />
      <Workbench />
      {summary.data?.removed_at && <Removed workflow={summary.data} onRestored={summary.reload} />}
    </div>
  );
}
