import { useLayoutEffect } from "react";
import { Canvas } from "../canvas/Canvas";
import { Chat } from "../chat/Chat";
import { follow } from "../session/link";
import { useSession } from "../session/store";
import { Boundary } from "../ui/Boundary";
import { Page } from "../ui/Page";
import { Missing } from "../ui/States";
import { SidePanel } from "./SidePanel";
import { TopBar } from "./TopBar";
import { showPane, useView } from "./view";
import "./builder.css";

export function BuilderScreen({ id }: { id: string }) {
  const missing = useSession((state) => state.missing);
  const pane = useView((view) => view.pane);

  useLayoutEffect(() => {
    showPane("chat");
    return follow(id);
  }, [id]);

  if (missing) {
    return (
      <Page title="Not found">
        <Missing>{missing}</Missing>
      </Page>
    );
  }
  return (
    <div className="builder" data-pane={pane}>
      <TopBar />
      <main>
        <Chat />
        <Boundary what="The canvas">
          <Canvas />
        </Boundary>
        <SidePanel />
      </main>
    </div>
  );
}
