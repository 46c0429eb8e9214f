import "@xyflow/react/dist/style.css";
import { useComputedColorScheme } from "@mantine/core";
import { Background, Controls, MiniMap, type Node, ReactFlow, type XYPosition } from "@xyflow/react";
import { useMemo, useState } from "react";
import { useHasRole } from "../../../shared/auth/user";
import { useCanEdit } from "../../../shared/session/edits";
import { usePast } from "../../../shared/session/store";
import { selectStep, useView } from "../../../shared/session/view";
import { idsIn } from "../editing/ops";
import { arrange, arrangeNotes } from "./arrange";
import { EdgeMenu, useEdgeEditing } from "./EdgeMenu";
import { type Annotations, edgesOf, nodesOf } from "./elements";
import { type CanvasContent, graphOf } from "./graph";
import { layout, START } from "./layout";
import { NoteNode, StepNode, StepStatusContext } from "./nodes";
import { type NodePositions, savePositions } from "./positions";
import { useStepStatuses } from "./statuses";
import { AutoFit, FIT, firstView, fitAll, MIN_ZOOM, type Size } from "./viewport";

const NODE_TYPES = { step: StepNode, note: NoteNode };
const NO_STATUSES = new Map();
/** Above this count only visible nodes are rendered, so the keyboard and the browser's Find reach only those. */
const MAX_NODES_RENDERED = 100;
const MAP_SIZE = { width: 190, height: 110 };

// This is outside the component, because a new handler would re-render every node.
const select = (_: unknown, node: Node) => selectStep(node.id);
const miniMapClass = ({ type, data }: Node) => (type === "note" ? "map-note" : data.reason ? "map-placeholder" : "");

interface Props {
  content: CanvasContent;
  positions: NodePositions;
  annotations: Annotations;
  size: Size;
  comparing: boolean;
}

export function Flow({ content, positions, annotations, size, comparing }: Props) {
  const scheme = useComputedColorScheme();
  const statuses = useStepStatuses();
  const canEdit = useCanEdit() && !comparing;
  const builds = useHasRole("builder");
  const past = usePast();
  const selected = useView((view) => view.step);
  const edgeEditing = useEdgeEditing(content.draft.steps);
  const graph = useMemo(() => graphOf(content), [content]);
  const allPlaced = useMemo(
    () => [START, ...idsIn(graph.steps)].every((id) => Object.hasOwn(positions, id)),
    [graph, positions],
  );
  const automatic = useMemo(() => layout(graph.steps, allPlaced), [graph, allPlaced]);
  const arranged = useMemo(() => {
    const steps = arrange(automatic.nodes, automatic.edges, positions);
    return { ...steps, nodes: [...steps.nodes, ...arrangeNotes(graph.notes, steps.nodes, positions)] };
  }, [automatic, graph, positions]);
  const placedNodes = useMemo(
    () => nodesOf(arranged, content, graph, annotations),
    [arranged, content, graph, annotations],
  );
  const edges = useMemo(
    () => edgesOf(automatic.edges, arranged, graph, annotations),
    [automatic, arranged, graph, annotations],
  );

  // During a drag only the dragged node is a new object, so only it and its edges re-render.
  const [dragged, setDragged] = useState<{ id: string; position: XYPosition }>();
  const nodes = dragged
    ? placedNodes.map((node) => (node.id === dragged.id ? { ...node, ...dragged } : node))
    : placedNodes;

  /** Saves the position of every node, so that later edits do not move what the user arranged. */
  function drop({ id, position }: Node) {
    const all = Object.fromEntries(arranged.nodes.map(({ id, x, y }) => [id, { x, y }]));
    savePositions({ ...all, [id]: { x: Math.round(position.x), y: Math.round(position.y) } });
    setDragged(undefined);
  }

  const focus = selected ?? graph.marks.keys().next().value;
  const [start] = useState(() => firstView(arranged.nodes, size, focus));
  const fits = useMemo(() => fitAll(arranged.nodes, size) !== undefined, [arranged, size]);

  return (
    <StepStatusContext value={comparing ? NO_STATUSES : statuses}>
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        forceColorMode={scheme}
        defaultViewport={start}
        minZoom={MIN_ZOOM}
        onlyRenderVisibleElements={nodes.length > MAX_NODES_RENDERED}
        nodesDraggable={builds && !comparing && !past}
        nodeDragThreshold={4}
        nodesConnectable={canEdit}
        connectOnClick={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        deleteKeyCode={null}
        onNodeClick={comparing ? undefined : select}
        onNodeDrag={(_, { id, position }) => setDragged({ id, position })}
        onNodeDragStop={(_, node) => drop(node)}
        {...(canEdit && edgeEditing.handlers)}
      >
        <Background gap={20} />
        <Controls orientation="horizontal" showInteractive={false} fitViewOptions={FIT} />
        {!fits && <MiniMap pannable zoomable ariaLabel="Overview" style={MAP_SIZE} nodeClassName={miniMapClass} />}
        <AutoFit nodes={arranged.nodes} size={size} focus={focus} isTidy={Object.keys(positions).length === 0} />
      </ReactFlow>
      {edgeEditing.choice && <EdgeMenu choice={edgeEditing.choice} onClose={edgeEditing.close} />}
    </StepStatusContext>
  );
}
