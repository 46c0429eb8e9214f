import { Button } from "@mantine/core";
import type { MouseEvent } from "react";
import type { Offer } from "../../../../contract";
import { send, useSending } from "../../../../shared/session/socket";
import type { Action, JsonObject } from "../../../../types";

interface Props {
  offer: Offer;
  /** Extra arguments that the user entered. */
  fields?: JsonObject;
  disabled?: boolean;
  /** The id of a form to submit instead of sending the offer. */
  form?: string;
  /** Opens a confirmation instead of sending the offer. */
  ask?: () => void;
}

export function OfferButton({ offer, fields, disabled, form, ask }: Props) {
  const sending = useSending();

  function take(event: MouseEvent) {
    // The second half of a double click would land on the next offer, which may be Publish.
    if (event.detail > 1) event.preventDefault();
    else if (ask) ask();
    else if (!form) send({ ...offer.arguments, ...fields, kind: offer.action } as Action);
  }

  return (
    <Button
      variant={offer.primary ? "filled" : "default"}
      size="compact-md"
      fz={13}
      h={34}
      px={offer.primary ? 12 : 8}
      data-primary={offer.primary || undefined}
      type={form ? "submit" : "button"}
      form={form}
      disabled={disabled || (sending && offer.action !== "stop")}
      onClick={take}
    >
      {offer.label}
    </Button>
  );
}
