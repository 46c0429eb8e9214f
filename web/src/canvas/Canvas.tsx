import { Alert, Badge, Stack } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { Eye, GitCompareArrows, Workflow } from "lucide-react";
import { useMemo } from "react";
import { Only } from "../access/Only";
import type { CanvasFrame } from "../contract";
import { useEditing } from "../editing/change";
import { Toolbar } from "../editing/Toolbar";
import { useAllTyped, useLiveProblems } from "../editing/typed";
import { useNeeds } from "../resources/needs";
import { useComparison } from "../revisions/comparison";
import { useNewest } from "../session/cards";
import { usePast, useSession } from "../session/store";
import { Empty, Problem } from "../ui/States";
import { Flow } from "./Flow";
import type { Findings } from "./graph";
import { tidy, usePlaces } from "./positions";
import "./canvas.css";

const NO_FINDINGS: Findings = { problems: [], needs: [], unsaved: [] };

export function Canvas() {
  const canvas = useSession((state) => state.canvas);
  const comparison = useComparison((state) => state.shown);
  const past = usePast();
  const trouble = useEditing((state) => state.trouble);
  const findings = useFindings(canvas);
  const { ref, width, height } = useElementSize();
  const drawn = comparison ?? canvas;
  const isBlank = drawn && !drawn.draft.steps.length && !drawn.ghost?.steps.length && !drawn.draft.notes.length;
  const places = usePlaces(isBlank === false);
  const size = useMemo(() => ({ width, height }), [width, height]);

  return (
    <section className="canvas" aria-label="Canvas" ref={ref}>
      {isBlank && (
        <Empty icon={Workflow} title="The canvas is empty">
          Your plan will show here before anything is built. You can also add steps by hand.
        </Empty>
      )}
      {drawn && !isBlank && places && width > 0 && (
        <Flow
          drawn={drawn}
          places={places}
          findings={comparison ? NO_FINDINGS : findings}
          size={size}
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
              {findings.problems.map((fault, index) => !fault.step && <Problem key={index}>{fault.message}</Problem>)}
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

function useFindings(canvas: CanvasFrame | null): Findings {
  const live = useLiveProblems((state) => state.problems);
  const needs = useNeeds();
  const typed = useAllTyped();
  const report = useNewest("test_result")?.report;
  const trial = useSession((state) => state.trial);
  return useMemo(() => {
    // A test that failed stopped early, so it does not show what the examples reach.
    const applies =
      trial && report && report.verdict !== "failed" && report.workflow_hash === canvas?.hash && !canvas.ghost;
    return {
      problems: live ?? canvas?.problems ?? [],
      needs: needs ?? [],
      unsaved: Object.keys(typed),
      coverage: applies ? { unreached: report.unreached, events: trial.events } : undefined,
    };
  }, [canvas, live, needs, typed, report, trial]);
}
