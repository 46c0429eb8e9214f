import { Switch } from "@mantine/core";
import { useTask } from "../api/hooks";
import { Problem } from "../ui/States";
import { choose } from "./store";

export function OfflineSwitch({ offline }: { offline: boolean }) {
  const task = useTask();
  return (
    <>
      <Switch
        label="Plan offline"
        description="Plans are made without a model, until you switch this off. Model steps still use one."
        checked={offline}
        onChange={() => task.start(() => choose({ offline: !offline }))}
      />
      <Problem>{task.error}</Problem>
    </>
  );
}
