import { Alert, Badge, Stack } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { Eye, GitCompareArrows, Workflow } from "lucide-react";
import { useMemo } from "react";
import type { CanvasFrame } from "../../../contract";
import { RequireRole } from "../../../shared/auth/user";
import { useLatestCard } from "../../../shared/session/cards";
import { useEditStatus } from "../../../shared/session/edits";
import { usePast, useSession } from "../../../shared/session/store";
import { Empty, ErrorMessage } from "../../../ui/States";
import { useLiveProblems, useUnsavedSteps } from "../editing/unsaved";
import { useNeeds } from "../needs/needs";
import type { Annotations } from "./elements";
import { Flow } from "./Flow";
import { useComparison } from "./graph";
import { resetPositions, usePositions } from "./positions";
import { Toolbar } from "./Toolbar";
import "./canvas.css";

const NO_ANNOTATIONS: Annotations = { problems: [], needs: [], unsaved: [] };

export function Canvas() {
  const canvas = useSession((state) => state.canvas);
  const comparison = useComparison((state) => state.shown);
  const past = usePast();
  const error = useEditStatus((state) => state.error);
  const annotations = useAnnotations(canvas);
  const { ref, width, height } = useElementSize();
  const content = comparison ?? canvas;
  const isBlank = content && !content.draft.steps.length && !content.ghost?.steps.length && !content.draft.notes.length;
  const positions = usePositions(isBlank === false);
  const size = useMemo(() => ({ width, height }), [width, height]);

  return (
    <section className="canvas" aria-label="Canvas" ref={ref}>
      {isBlank && (
        <Empty icon={Workflow} title="The canvas is empty">
          Your plan will show here before anything is built. You can also add steps by hand.
        </Empty>
      )}
      {content && !isBlank && positions && width > 0 && (
        <Flow
          content={content}
          positions={positions}
          annotations={comparison ? NO_ANNOTATIONS : annotations}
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
                <RequireRole from="builder">
                  <Toolbar onTidy={Object.keys(positions ?? {}).length > 0 ? resetPositions : undefined} />
                </RequireRole>
              )}
              {canvas.ghost && (
                <Badge size="lg" fz="xs" leftSection={<Eye size={14} />}>
                  Preview: nothing changes until you approve
                </Badge>
              )}
              {annotations.problems.map(
                (fault, index) => !fault.step && <ErrorMessage key={index}>{fault.message}</ErrorMessage>,
              )}
            </>
          )}
          {error && (
            <Alert
              color="red"
              p="xs"
              withCloseButton
              closeButtonLabel="Dismiss"
              onClose={() => useEditStatus.setState({ error: undefined })}
            >
              {error}
            </Alert>
          )}
        </Stack>
      )}
    </section>
  );
}

function useAnnotations(canvas: CanvasFrame | null): Annotations {
  const live = useLiveProblems((state) => state.problems);
  const needs = useNeeds();
  const typed = useUnsavedSteps();
  const report = useLatestCard("test_result")?.report;
  const testRuns = useSession((state) => state.testRuns);
  return useMemo(() => {
    // A test that failed stopped early, so it does not show what the examples reach.
    const applies =
      testRuns && report && report.verdict !== "failed" && report.workflow_hash === canvas?.hash && !canvas.ghost;
    return {
      problems: live ?? canvas?.problems ?? [],
      needs: needs ?? [],
      unsaved: Object.keys(typed),
      coverage: applies ? { unreached: report.unreached, events: testRuns.events } : undefined,
    };
  }, [canvas, live, needs, typed, report, testRuns]);
}
