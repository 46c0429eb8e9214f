import "@xyflow/react/dist/style.css";
import { useComputedColorScheme } from "@mantine/core";
import { Background, Controls, MiniMap, type Node, ReactFlow, type XYPosition } from "@xyflow/react";
import { useMemo, useState } from "react";
import { useRole } from "../access/store";
import { selectStep, useView } from "../builder/view";
import { useCanEdit } from "../editing/change";
import { idsIn } from "../editing/ops";
import { usePast } from "../session/store";
import { arrange, arrangeNotes } from "./arrange";
import { edgesOf, type Findings, nodesOf } from "./graph";
import { layout, START } from "./layout";
import { useLights } from "./lights";
import { NoteNode } from "./NoteNode";
import { type Drawn, pictureOf } from "./picture";
import { type Places, place } from "./positions";
import { Lights, StepNode } from "./StepNode";
import { FIT, Follow, firstView, MIN_ZOOM, type Size, whole } from "./viewport";
import { WireMenu } from "./WireMenu";
import { useWiring } from "./wiring";

const NODE_TYPES = { step: StepNode, note: NoteNode };
const NO_LIGHTS = new Map();
/** Past this, only the steps in sight are in the page; the keyboard and Find then reach only those. */
const MOST_DRAWN_WHOLE = 100;
const MAP_SIZE = { width: 190, height: 110 };

// Every node is given this handler, and would be drawn again for a new one.
const select = (_: unknown, node: Node) => selectStep(node.id);
const onMap = ({ type, data }: Node) => (type === "note" ? "map-note" : data.reason ? "map-placeholder" : "");

interface Props {
  drawn: Drawn;
  places: Places;
  findings: Findings;
  size: Size;
  comparing: boolean;
}

export function Flow({ drawn, places, findings, size, comparing }: Props) {
  const scheme = useComputedColorScheme();
  const lights = useLights();
  const canEdit = useCanEdit() && !comparing;
  const builds = useRole("builder");
  const past = usePast();
  const selected = useView((view) => view.step);
  const wiring = useWiring(drawn.draft.steps);
  const picture = useMemo(() => pictureOf(drawn), [drawn]);
  const allPlaced = useMemo(
    () => [START, ...idsIn(picture.steps)].every((id) => Object.hasOwn(places, id)),
    [picture, places],
  );
  const automatic = useMemo(() => layout(picture.steps, allPlaced), [picture, allPlaced]);
  const arranged = useMemo(() => {
    const steps = arrange(automatic.nodes, automatic.wires, places);
    return { ...steps, nodes: [...steps.nodes, ...arrangeNotes(picture.notes, steps.nodes, places)] };
  }, [automatic, picture, places]);
  const resting = useMemo(() => nodesOf(arranged, drawn, picture, findings), [arranged, drawn, picture, findings]);
  const edges = useMemo(
    () => edgesOf(automatic.wires, arranged, picture, findings),
    [automatic, arranged, picture, findings],
  );

  // Until the drop, only the dragged node is a new object, so only it and its wires are drawn again.
  const [dragged, setDragged] = useState<{ id: string; position: XYPosition }>();
  const nodes = dragged ? resting.map((node) => (node.id === dragged.id ? { ...node, ...dragged } : node)) : resting;

  /** A drop fixes every step where it is, so that no later change shuffles what the user has arranged. */
  function drop({ id, position }: Node) {
    const all = Object.fromEntries(arranged.nodes.map(({ id, x, y }) => [id, { x, y }]));
    place({ ...all, [id]: { x: Math.round(position.x), y: Math.round(position.y) } });
    setDragged(undefined);
  }

  const focus = selected ?? picture.marks.keys().next().value;
  const [start] = useState(() => firstView(arranged.nodes, size, focus));
  const fits = useMemo(() => whole(arranged.nodes, size) !== undefined, [arranged, size]);

  return (
    <Lights value={comparing ? NO_LIGHTS : lights}>
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        forceColorMode={scheme}
        defaultViewport={start}
        minZoom={MIN_ZOOM}
        onlyRenderVisibleElements={nodes.length > MOST_DRAWN_WHOLE}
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
        {...(canEdit && wiring.handlers)}
      >
        <Background gap={20} />
        <Controls orientation="horizontal" showInteractive={false} fitViewOptions={FIT} />
        {!fits && <MiniMap pannable zoomable ariaLabel="Overview" style={MAP_SIZE} nodeClassName={onMap} />}
        <Follow nodes={arranged.nodes} size={size} focus={focus} isTidy={Object.keys(places).length === 0} />
      </ReactFlow>
      {wiring.choice && <WireMenu choice={wiring.choice} onClose={wiring.close} />}
    </Lights>
  );
}
