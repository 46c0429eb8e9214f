import "@xyflow/react/dist/style.css";
import { Badge, Stack, useComputedColorScheme } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { Background, Controls, Panel, ReactFlow, useReactFlow } from "@xyflow/react";
import { Eye, Workflow } from "lucide-react";
import { useEffect, useMemo } from "react";
import { selectStep } from "../builder/view";
import { useSession } from "../session/store";
import { Empty, Problem } from "../ui/States";
import { graphOf } from "./graph";
import { useLights } from "./lights";
import { Lights, StepNode } from "./StepNode";
import "./canvas.css";

const NODE_TYPES = { step: StepNode };
const FIT = { padding: { x: "32px", y: "60px" }, maxZoom: 1.1 } as const;

export function Canvas() {
  const canvas = useSession((state) => state.canvas);
  const graph = useMemo(() => canvas && graphOf(canvas), [canvas]);
  const lights = useLights();
  const scheme = useComputedColorScheme();
  const { ref, width, height } = useElementSize();

  return (
    <section className="canvas" aria-label="Canvas" ref={ref}>
      {canvas && graph?.nodes.length ? (
        <Lights value={lights}>
          <ReactFlow
            {...graph}
            nodeTypes={NODE_TYPES}
            forceColorMode={scheme}
            fitView
            fitViewOptions={FIT}
            minZoom={0.15}
            nodesDraggable={false}
            nodesConnectable={false}
            nodesFocusable={false}
            edgesFocusable={false}
            elementsSelectable={false}
            onNodeClick={(_, node) => selectStep(node.id)}
          >
            <Background gap={20} />
            <Controls orientation="horizontal" showInteractive={false} fitViewOptions={FIT} />
            <Panel position="top-left">
              <Stack gap="xs">
                {canvas.ghost && (
                  <Badge size="lg" fz="xs" leftSection={<Eye size={14} />}>
                    Preview: nothing changes until you approve
                  </Badge>
                )}
                {canvas.problems.map((fault, index) => !fault.step && <Problem key={index}>{fault.message}</Problem>)}
              </Stack>
            </Panel>
            <Refit when={[width, height, ...graph.nodes.map(({ id }) => id)].join()} />
          </ReactFlow>
        </Lights>
      ) : (
        <Empty icon={Workflow} title="The canvas is empty">
          A plan shows here as a preview, and becomes real when you approve it.
        </Empty>
      )}
    </section>
  );
}

function Refit({ when }: { when: string }) {
  const { fitView } = useReactFlow();
  useEffect(() => {
    if (when) fitView(FIT);
  }, [when, fitView]);
  return null;
}
