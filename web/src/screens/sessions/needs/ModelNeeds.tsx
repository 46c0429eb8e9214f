import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ModelSettings } from "../../../contract";
import { ConnectModel } from "../../../shared/resources/ConnectModel";
import { modelsQuery } from "../../../shared/resources/queries";
import { send } from "../../../shared/session/socket";
import { useOffer, usePast } from "../../../shared/session/store";
import { NEEDS_POLL_MS } from "./needs";

const ANY = "any";

const isConnected = (name: string, settings?: ModelSettings) =>
  name === ANY ? Boolean(settings?.in_use) : Boolean(settings?.saved.some((saved) => saved.name === name));

/** Offers to connect the models that were missing when a card was made. A built workflow is then tested again. */
export function ModelNeeds({ needs }: { needs: { kind: string; name: string; optional?: boolean }[] }) {
  const testable = useOffer("run_test") !== undefined;
  const past = usePast();
  const names = [...new Set(needs.filter(({ kind }) => kind === "model").map(({ name }) => name))];
  const missingFrom = (settings?: ModelSettings) => names.filter((name) => !isConnected(name, settings));
  const settings = useQuery({
    ...modelsQuery,
    refetchInterval: ({ state }) => !past && missingFrom(state.data).length > 0 && NEEDS_POLL_MS,
  }).data;
  const missing = missingFrom(settings);
  const test = () => send({ kind: "run_test" });

  if (past || names.length === 0 || !settings) return null;
  if (missing.length === 0) {
    return (
      <Alert color="teal" p="sm" role="status">
        <Stack gap="xs">
          A model is connected now. Nothing needs to be rebuilt.
          {testable && (
            <Button size="xs" w="fit-content" onClick={test}>
              Test it with the model
            </Button>
          )}
        </Stack>
      </Alert>
    );
  }
  const optional = needs.every((need) => need.kind !== "model" || need.optional);
  return (
    <Alert
      p="sm"
      role="group"
      title={optional ? "This workflow does more with a model" : "This workflow needs a model"}
    >
      <Stack gap="xs">
        Until it has one, a test uses pinned or simulated replies, and{" "}
        {optional ? "a run goes on without the model's part" : "it cannot be published"}. Connecting one takes no
        rebuild.
        {missing.map((name) => (
          <ConnectModel
            key={name}
            size="xs"
            neededAs={name === ANY ? undefined : name}
            onSaved={testable && missing.length === 1 ? test : undefined}
          >
            {name === ANY ? "Connect a model" : `Connect the model ${name}`}
          </ConnectModel>
        ))}
      </Stack>
    </Alert>
  );
}

/** Suggests connecting a model where the offline planner is stuck. */
export function ConnectModelHint({ children }: { children: string }) {
  const settings = useQuery(modelsQuery).data;
  if (!settings || settings.in_use) return null;
  return (
    <Group gap="0 4px">
      <Text size="xs" c="dimmed">
        {children}
      </Text>
      <ConnectModel size="compact-xs" variant="subtle" leftSection={null} />
    </Group>
  );
}
