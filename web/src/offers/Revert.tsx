import { Text } from "@mantine/core";
import { useState } from "react";
import { useFetched } from "../api/hooks";
import type { RevertPreview } from "../contract";
import { useNewest } from "../session/cards";
import { send } from "../session/link";
import { useSession } from "../session/store";
import { Confirm } from "../ui/Confirm";
import { Points } from "../ui/Section";
import { Problem } from "../ui/States";
import type { OfferProps } from "./asking";
import { OfferButton } from "./OfferButton";

/** Asks first, unless all that would go is the plan that was just built. */
export function Revert({ offer }: OfferProps) {
  const canvas = useSession((state) => state.canvas);
  const onlyThePlan = useNewest("plan")?.hash === canvas?.hash;
  const [asking, setAsking] = useState(false);
  return (
    <>
      <OfferButton
        offer={offer}
        fields={{ revision: canvas?.revision ?? null }}
        ask={onlyThePlan ? undefined : () => setAsking(true)}
      />
      {asking && <Question revision={canvas?.revision} onClose={() => setAsking(false)} />}
    </>
  );
}

function Question({ revision, onClose }: { revision?: number; onClose: () => void }) {
  const { data, error } = useFetched<RevertPreview>(`/sessions/${useSession((state) => state.id)}/revert`, revision);
  if (!data && !error) return null;
  return (
    <Confirm
      title="Revert to the last checkpoint?"
      label="Revert it all"
      work={() => send({ kind: "revert", revision: data?.revision ?? revision ?? null })}
      onClose={onClose}
    >
      <Problem>{error}</Problem>
      <Points title="This will go" items={data?.losses ?? []} />
      <Text size="sm">
        {data?.losses.length === 0 && "Nothing has changed since. "}
        {data?.empties && <b>The canvas will be empty. </b>}
        Redo brings it all back. To take back only the last edit, use Undo on the canvas.
      </Text>
    </Confirm>
  );
}
