import { create } from "zustand";
import { useNewest } from "../session/cards";

const usePicked = create(() => ({ index: -1 }));

export const pickExample = (index: number) => usePicked.setState({ index });

/** The run of the latest test that steps show and are tried on: the chosen example's, or else a failed one. */
export function useTestRun() {
  const report = useNewest("test_result")?.report;
  const picked = usePicked((state) => state.index);
  const results = report?.results.filter(({ run_id }) => run_id) ?? [];
  const shown =
    results.find(({ index }) => index === picked) ?? results.find(({ verdict }) => verdict === "failed") ?? results[0];
  return { report, results, shown, runId: shown?.run_id ?? null };
}
