import { Alert, Button } from "@mantine/core";
import type { FormCard } from "../../contract";

const WAYS_ON = { requirements: "Go on without an example", testdata: "Make up sample inputs" };

/** Asks for an example once before going on without one. */
export function NoExample({ purpose, onProceed }: { purpose: FormCard["purpose"]; onProceed: () => void }) {
  return (
    <Alert color="yellow" p="sm" title="Can you add an example?">
      <div>Without one, a test can show that the workflow runs, but not that its result is right.</div>
      <Button size="xs" variant="default" mt="xs" autoFocus onClick={onProceed}>
        {WAYS_ON[purpose]}
      </Button>
    </Alert>
  );
}
