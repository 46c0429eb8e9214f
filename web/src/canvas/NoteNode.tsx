import type { Node, NodeProps } from "@xyflow/react";
import { useView } from "../builder/view";

export type NoteNodeType = Node<{ text: string }>;

export function NoteNode({ id, data }: NodeProps<NoteNodeType>) {
  const selected = useView((view) => view.step === id);
  return (
    <button type="button" className="canvas-note prose nowheel" data-note={id} data-selected={selected || undefined}>
      {data.text || "An empty note"}
    </button>
  );
}
