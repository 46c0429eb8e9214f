import { Button, Code, Text } from "@mantine/core";
import { useState } from "react";
import type { Report } from "../../../../contract";
import { exampleName } from "../../../../shared/examples/ExampleView";
import { useLatestCard, useOutdated } from "../../../../shared/session/cards";
import { send } from "../../../../shared/session/socket";
import { useOffer } from "../../../../shared/session/store";
import { ValueView } from "../../../../shared/values/ValueView";
import { Confirm } from "../../../../ui/Dialog";
import { count } from "../../../../ui/format";
import { BulletList, Section } from "../../../../ui/Section";

/** Asks for consent to one test with real writes. It needs a test of the current draft, to preview those writes. */
export function RealWrites({ report }: { report: Report }) {
  const [asking, setAsking] = useState(false);
  const review = useLatestCard("summary");
  const offered = useOffer("run_test") !== undefined;
  const outdated = useOutdated(report.workflow_hash);
  const writing = report.results.filter(({ calls }) => calls.length > 0);
  if (!offered || outdated || writing.length === 0 || review?.hash !== report.workflow_hash) return null;

  const requests = count(writing.flatMap(({ calls }) => calls).length, "request");
  return (
    <>
      <Button size="xs" variant="default" w="fit-content" onClick={() => setAsking(true)}>
        Test with real writes…
      </Button>
      {asking && (
        <Confirm
          title="Really send these writes?"
          label="Send them, this once"
          danger
          work={() => send({ kind: "run_test", real_writes: true })}
          onClose={() => setAsking(false)}
        >
          <Text size="sm">
            This test really sends what is shown below ({requests}), and Sayflow cannot take it back. Where a write
            depends on a live reply or on a model, it can differ from what is shown.
          </Text>
          <BulletList title="It changes" color="var(--warn)" items={review.writes} />
          {writing.map(({ index, name, calls, generated }) => (
            <Section key={index} title={`${exampleName(name, index)}${generated ? " (made-up sample)" : ""}`}>
              {calls.map((call, place) => (
                <div key={place}>
                  <Code>
                    {call.method} {call.path}
                  </Code>
                  {"json" in call ? (
                    <ValueView value={call.json} />
                  ) : (
                    " Its body, if any, is not JSON and is not shown."
                  )}
                </div>
              ))}
            </Section>
          ))}
        </Confirm>
      )}
    </>
  );
}
