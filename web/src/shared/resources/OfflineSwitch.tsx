import { Switch } from "@mantine/core";
import { useAction } from "../../api/query";
import { ErrorMessage } from "../../ui/States";
import { chooseModel } from "./queries";

export function OfflineSwitch({ offline }: { offline: boolean }) {
  const mutation = useAction();
  return (
    <>
      <Switch
        label="Plan offline"
        description="Plans are made without a model, until you switch this off. Model steps still use one."
        checked={offline}
        onChange={() => mutation.run(() => chooseModel({ offline: !offline }))}
      />
      <ErrorMessage>{mutation.error}</ErrorMessage>
    </>
  );
}
