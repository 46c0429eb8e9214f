import { Canvas } from "../canvas/Canvas";
import { Chat } from "../chat/Chat";
import { Boundary } from "../ui/Boundary";
import { SidePanel } from "./SidePanel";

export function Workbench() {
  return (
    <main>
      <Chat />
      <Boundary what="The canvas">
        <Canvas />
      </Boundary>
      <SidePanel />
    </main>
  );
}
