import { Alert } from "@mantine/core";
import { WifiOff } from "lucide-react";
import { useEffect, useRef } from "react";
import { Only } from "../access/Only";
import { Offers } from "../offers/Offers";
import { useSending } from "../session/link";
import { useSession } from "../session/store";
import { Problem } from "../ui/States";
import { Composer } from "./Composer";
import { isFocusIdle } from "./focus";
import { PastedKey } from "./PastedKey";

/** Everything that the user can do next, always in the same place. */
export function Dock() {
  const offers = useSession((state) => state.session?.offers);
  const refusal = useSession((state) => state.refusal);
  const unavailable = useSession((state) => state.unavailable);
  const held = useSession((state) => state.held);
  const offline = useSession((state) => state.connection === "offline");
  const sending = useSending();
  const dock = useRef<HTMLDivElement>(null);

  // A button that was pressed goes away and drops the focus; catch it here, so that Tab reaches the next offer.
  useEffect(() => {
    if (offers && isFocusIdle()) dock.current?.focus({ preventScroll: true });
  }, [offers]);

  return (
    <div className="dock" ref={dock} tabIndex={-1}>
      <Problem>{unavailable && `${unavailable} This page keeps trying.`}</Problem>
      {offline && !unavailable && (
        <Alert color="yellow" p="xs" icon={<WifiOff size={16} />}>
          Sayflow is not answering.{" "}
          {sending
            ? "Your last action will be sent when it is back."
            : "Nothing is lost; this page reconnects by itself."}
        </Alert>
      )}
      {held ? <PastedKey held={held} why={refusal} /> : <Problem>{refusal}</Problem>}
      {offers && <Offers offers={offers} />}
      <Only from="builder" to="change this workflow">
        <Composer />
      </Only>
    </div>
  );
}
