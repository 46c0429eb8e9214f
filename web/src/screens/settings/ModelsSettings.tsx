import { Badge, Button, Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Cpu, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { post, remove } from "../../api/http";
import { useAction } from "../../api/query";
import type { ModelInfo, ModelSettings, ModelTest, ModelTrial } from "../../contract";
import { ConnectModel } from "../../shared/resources/ConnectModel";
import { ModelDialog } from "../../shared/resources/ModelDialog";
import { ModelTestResult } from "../../shared/resources/ModelTestResult";
import { OfflineSwitch } from "../../shared/resources/OfflineSwitch";
import { chooseModel, modelPath, modelsQuery, refreshResources } from "../../shared/resources/queries";
import { UsedBy } from "../../shared/resources/UsedBy";
import { Confirm } from "../../ui/Dialog";
import { IconButton } from "../../ui/IconButton";
import { RowLabel } from "../../ui/RowLabel";
import { ErrorMessage, Loaded } from "../../ui/States";

export function ModelsSettings() {
  return (
    <Loaded from={useQuery(modelsQuery)}>
      {(settings) => {
        const { in_use, saved, offline, summary } = settings;
        const all = in_use?.source === "environment" ? [in_use, ...saved] : saved;
        return (
          <Stack>
            <Text size="sm" role="status">
              {summary}
            </Text>
            {all.length > 0 && (
              <div className="surface rows">
                {all.map((model) => (
                  <Model key={model.name} model={model} settings={settings} />
                ))}
              </div>
            )}
            <ConnectModel variant={all.length > 0 ? "default" : "filled"} />
            {(in_use || offline) && <OfflineSwitch offline={offline} />}
          </Stack>
        );
      }}
    </Loaded>
  );
}

function Model({ model, settings }: { model: ModelInfo; settings: ModelSettings }) {
  const [dialog, setDialog] = useState<"change" | "remove">();
  const [test, setTest] = useState<ModelTest>();
  const mutation = useAction();
  const { name } = model;
  const saved = model.source === "saved";
  const inUse = settings.in_use?.name === name;
  const close = () => setDialog(undefined);

  const check = () =>
    mutation.run(async () => {
      const trial: ModelTrial = saved ? { name } : {};
      setTest(undefined);
      setTest(await post<ModelTest>("/models/test", trial));
      await refreshResources();
    });

  return (
    <Stack gap="xs" px={14} py={12} role="group" aria-label={name}>
      <Group gap="xs">
        <Group gap={12} wrap="nowrap" flex="1 1 260px" miw={0}>
          <RowLabel icon={Cpu} title={name}>
            {model.model} · {model.base_url} · {model.has_key ? "with a key" : "no key"}
          </RowLabel>
          {inUse && <Badge color="teal">In use</Badge>}
          {model.problem && <Badge color="yellow">Not ready</Badge>}
        </Group>
        <Group gap={4}>
          {saved && settings.default !== name && (
            <Button size="xs" variant="default" onClick={() => mutation.run(() => chooseModel({ default: name }))}>
              Make default
            </Button>
          )}
          <Button size="xs" variant="default" loading={mutation.isPending} onClick={check}>
            Test connection
          </Button>
          {saved && (
            <>
              <IconButton icon={Pencil} label={`Change ${name}`} onClick={() => setDialog("change")} />
              <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setDialog("remove")} />
            </>
          )}
        </Group>
      </Group>
      {test ? <ModelTestResult test={test} /> : !mutation.isPending && <ErrorMessage>{model.problem}</ErrorMessage>}
      <ErrorMessage>{mutation.error}</ErrorMessage>
      {dialog === "change" && (
        <ModelDialog settings={settings} editing={model} onSaved={() => setTest(undefined)} onClose={close} />
      )}
      {dialog === "remove" && (
        <Confirm
          title={`Remove ${name}?`}
          label="Remove"
          danger
          work={() => remove(modelPath(name)).then(refreshResources)}
          onClose={close}
        >
          Its key goes with it.
          {inUse && " Plans will be made offline until you choose another model."}
          <UsedBy kind="model" name={name} />
        </Confirm>
      )}
    </Stack>
  );
}
