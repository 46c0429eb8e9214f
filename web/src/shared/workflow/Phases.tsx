import type { Phase } from "../../types";

export const PHASES: Record<Phase, string> = {
  goal: "Goal",
  plan: "Plan",
  build: "Build",
  test: "Test",
  review: "Review",
  done: "Done",
};

export function Phases({ current }: { current?: Phase }) {
  const reached = Object.keys(PHASES).indexOf(current ?? "");
  return (
    <ol className="phases" aria-label="Progress">
      {Object.values(PHASES).map((label, index) => (
        <li key={label} aria-current={index === reached ? "step" : undefined} data-past={index < reached || undefined}>
          {label}
        </li>
      ))}
    </ol>
  );
}
