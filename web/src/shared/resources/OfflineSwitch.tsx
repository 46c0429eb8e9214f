import { Switch } from "@mantine/core";
import { useTask } from "../../api/hooks";
import { ErrorMessage } from "../../ui/States";
import { chooseModel } from "./models";

export function OfflineSwitch({ offline }: { offline: boolean }) {
  const task = useTask();
  return (
    <>
      <Switch
        label="Plan offline"
        description="Plans are made without a model, until you switch this off. Model steps still use one."
        checked={offline}
        onChange={() => task.start(() => chooseModel({ offline: !offline }))}
      />
      <ErrorMessage>{task.error}</ErrorMessage>
    </>
  );
}
