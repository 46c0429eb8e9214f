import { Only } from "../access/Only";
import { useRole } from "../access/store";
import "@xyflow/react/dist/style.css";
import { Alert, Badge, Stack, useComputedColorScheme } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { Background, Controls, type Node, ReactFlow, useReactFlow } from "@xyflow/react";
import { Eye, GitCompareArrows, Workflow } from "lucide-react";
import { useEffect, useMemo } from "react";
import { selectStep } from "../builder/view";
import type { CanvasFrame } from "../contract";
import { useCanEdit, useEditing } from "../editing/change";
import { Toolbar } from "../editing/Toolbar";
import { useAllTyped, useLiveProblems } from "../editing/typed";
import { useComparison } from "../revisions/comparison";
import { useNewest } from "../session/cards";
import { usePast, useSession } from "../session/store";
import { Empty, Problem } from "../ui/States";
import { arrange } from "./arrange";
import { edgesOf, type Notes, nodesOf } from "./graph";
import { layout } from "./layout";
import { useLights } from "./lights";
import { type Drawn, pictureOf } from "./picture";
import { type Places, place, show, tidy, usePlaces } from "./positions";
import { Lights, StepNode } from "./StepNode";
import { WireMenu } from "./WireMenu";
import { useWiring } from "./wiring";
import "./canvas.css";

const NODE_TYPES = { step: StepNode };
const FIT = { padding: { x: "32px", top: "104px", bottom: "60px" }, maxZoom: 1.1 } as const;
const NO_NOTES: Notes = { problems: [], unsaved: [] };
const NO_LIGHTS = new Map();

export function Canvas() {
  const canvas = useSession((state) => state.canvas);
  const comparison = useComparison((state) => state.shown);
  const past = usePast();
  const trouble = useEditing((state) => state.trouble);
  const places = usePlaces();
  const notes = useNotes(canvas);
  const { ref, width, height } = useElementSize();
  const drawn = comparison ?? canvas;
  const isBlank = drawn && !drawn.draft.steps.length && !drawn.ghost?.steps.length;

  return (
    <section className="canvas" aria-label="Canvas" ref={ref}>
      {isBlank && (
        <Empty icon={Workflow} title="The canvas is empty">
          Say in the chat what you want done, and a plan shows here as a preview. Or add the steps by hand.
        </Empty>
      )}
      {drawn && !isBlank && places && (
        <Flow
          drawn={drawn}
          places={places}
          notes={comparison ? NO_NOTES : notes}
          size={`${width}x${height}`}
          comparing={Boolean(comparison)}
        />
      )}
      {canvas && (
        <Stack className="canvas-top" gap="xs" align="start">
          {comparison ? (
            <Badge size="lg" fz="xs" leftSection={<GitCompareArrows size={14} />}>
              {comparison.title}
            </Badge>
          ) : (
            <>
              {!past && (
                <Only from="builder">
                  <Toolbar onTidy={Object.keys(places ?? {}).length > 0 ? tidy : undefined} />
                </Only>
              )}
              {canvas.ghost && (
                <Badge size="lg" fz="xs" leftSection={<Eye size={14} />}>
                  Preview: nothing changes until you approve
                </Badge>
              )}
              {notes.problems.map((fault, index) => !fault.step && <Problem key={index}>{fault.message}</Problem>)}
            </>
          )}
          {trouble && (
            <Alert
              color="red"
              p="xs"
              withCloseButton
              closeButtonLabel="Dismiss"
              onClose={() => useEditing.setState({ trouble: undefined })}
            >
              {trouble}
            </Alert>
          )}
        </Stack>
      )}
    </section>
  );
}

function useNotes(canvas: CanvasFrame | null): Notes {
  const live = useLiveProblems((state) => state.problems);
  const typed = useAllTyped();
  const report = useNewest("test_result")?.report;
  const trial = useSession((state) => state.trial);
  return useMemo(() => {
    // A test that failed stopped early, so it does not show what the examples reach.
    const applies =
      trial && report && report.verdict !== "failed" && report.workflow_hash === canvas?.hash && !canvas.ghost;
    return {
      problems: live ?? canvas?.problems ?? [],
      unsaved: Object.keys(typed),
      coverage: applies ? { unreached: report.unreached, events: trial.events } : undefined,
    };
  }, [canvas, live, typed, report, trial]);
}

interface Props {
  drawn: Drawn;
  places: Places;
  notes: Notes;
  size: string;
  comparing: boolean;
}

function Flow({ drawn, places, notes, size, comparing }: Props) {
  const scheme = useComputedColorScheme();
  const lights = useLights();
  const canEdit = useCanEdit() && !comparing;
  const builds = useRole("builder");
  const past = usePast();
  const wiring = useWiring(drawn.draft.steps);
  const picture = useMemo(() => pictureOf(drawn), [drawn]);
  const automatic = useMemo(() => layout(picture.steps), [picture]);
  const placed = useMemo(() => arrange(automatic.nodes, automatic.wires, places), [automatic, places]);
  const nodes = useMemo(() => nodesOf(placed, drawn, picture, notes), [placed, drawn, picture, notes]);
  const edges = useMemo(() => edgesOf(automatic.wires, picture, notes), [automatic, picture, notes]);

  /** A drag fixes every step where it is, so that no later change shuffles what the user has arranged. */
  const withMoved = ({ id, position }: Node): Places => ({
    ...Object.fromEntries(placed.map(({ id, x, y }) => [id, { x, y }])),
    [id]: { x: Math.round(position.x), y: Math.round(position.y) },
  });
  const isTidy = Object.keys(places).length === 0;

  return (
    <Lights value={comparing ? NO_LIGHTS : lights}>
      <ReactFlow
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        forceColorMode={scheme}
        fitView
        fitViewOptions={FIT}
        minZoom={0.15}
        nodesDraggable={builds && !comparing && !past}
        nodeDragThreshold={4}
        nodesConnectable={canEdit}
        connectOnClick={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        deleteKeyCode={null}
        onNodeClick={(_, node) => comparing || selectStep(node.id)}
        onNodeDrag={(_, node) => show(withMoved(node))}
        onNodeDragStop={(_, node) => place(withMoved(node))}
        {...(canEdit && wiring.handlers)}
      >
        <Background gap={20} />
        <Controls orientation="horizontal" showInteractive={false} fitViewOptions={FIT} />
        <Refit when={[size, ...placed.map(({ id }) => id)].join()} />
        {isTidy && <Refit when="tidied" />}
      </ReactFlow>
      {wiring.choice && <WireMenu choice={wiring.choice} onClose={wiring.close} />}
    </Lights>
  );
}

function Refit({ when }: { when: string }) {
  const { fitView } = useReactFlow();
  useEffect(() => {
    if (when) fitView(FIT);
  }, [when, fitView]);
  return null;
}
