import { Badge } from "@mantine/core";
import { FlaskConical } from "lucide-react";
import type { TestResultCard } from "../../../../contract";
import { ExampleOutcome } from "../../../../shared/examples/ExampleOutcome";
import { exampleName } from "../../../../shared/examples/ExampleView";
import { OutdatedBadge, VerdictBadge } from "../../../../shared/runs/status";
import { useLatestCard } from "../../../../shared/session/cards";
import { useSession } from "../../../../shared/session/store";
import { StepLinks } from "../../../../shared/workflow/StepLinks";
import { CardBox } from "../../../../ui/CardBox";
import { Collapsible } from "../../../../ui/Collapsible";
import { RealWrites } from "./RealWrites";

const TONES = { passed: "good", failed: "bad", unknown: "warn", ran: undefined } as const;
/** Matches the headline's list of step ids. The card lists those steps by title instead. */
const STEP_ID_LIST = / (Really sent|Simulated): .*$/;

export function TestResult({ card: { headline, report }, seq }: { card: TestResultCard; seq: number }) {
  const { results } = report;
  // If the next card asks about new results, it shows them, so this card stays collapsed.
  const askedAbout = useSession(({ cards }) => {
    const next = cards.find((frame) => frame.seq > seq)?.card;
    return next?.kind === "change_set" && next.revision === null;
  });
  const featured = askedAbout ? null : (results.find(({ verdict }) => verdict === report.verdict) ?? results[0]);
  const latest = useLatestCard("test_result")?.report === report;
  return (
    <CardBox
      icon={FlaskConical}
      tone={TONES[report.verdict]}
      title="Test result"
      badges={
        <>
          <OutdatedBadge hash={report.workflow_hash} />
          <VerdictBadge verdict={report.verdict} />
        </>
      }
    >
      <div className="prose">{headline.replace(STEP_ID_LIST, "")}</div>
      {results.map((result) => (
        <Collapsible
          key={`${result.index}:${askedAbout}`}
          open={result === featured}
          label={
            <>
              {exampleName(result.name, result.index)}
              {result.generated && <Badge color="yellow">Made-up sample</Badge>}
              {results.length > 1 && <VerdictBadge verdict={result.verdict} />}
            </>
          }
        >
          <ExampleOutcome result={result} sent={report.really_wrote.length > 0} />
        </Collapsible>
      ))}
      <StepLinks label="Really sent, with your consent:" ids={report.really_wrote} />
      <StepLinks label="Simulated, not really done:" ids={report.simulated} />
      <StepLinks label="Answered from a pinned reply:" ids={report.pinned} />
      {report.verdict !== "failed" && <StepLinks label="Reached by no example:" ids={report.unreached} />}
      {latest && <RealWrites report={report} />}
    </CardBox>
  );
}
