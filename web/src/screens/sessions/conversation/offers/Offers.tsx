import type { ComponentType } from "react";
import type { Offer } from "../../../../contract";
import { useMe } from "../../../../shared/auth/user";
import { useIsAsking } from "../../../../shared/session/cards";
import type { Action } from "../../../../types";
import {
  AcceptLearning,
  ApprovePlan,
  ConfirmResources,
  EditGoal,
  Fix,
  type OfferProps,
  PublishWorkflow,
  Revert,
  RunTest,
  SubmitForm,
} from "./controls";
import { OfferButton } from "./OfferButton";

/** An unlisted action gets a plain button. `null` means no button: the action is elsewhere on the page, or unused. */
const CONTROLS: Partial<Record<Action["kind"], ComponentType<OfferProps> | null>> = {
  submit_requirements: SubmitForm,
  provide_testdata: SubmitForm,
  confirm_resources: ConfirmResources,
  approve_plan: ApprovePlan,
  publish_workflow: PublishWorkflow,
  accept_learning: AcceptLearning,
  fix: Fix,
  revert: Revert,
  run_test: RunTest,
  say: null,
  send_goal: EditGoal,
  revise: null,
  continue_adjusting: null,
  open_workflow: null,
  edit_draft: null,
  restore: null,
  set_address: null,
};

/** Shows a button for each offered action, the primary one first. None is primary while a question is open. */
export function Offers({ offers }: { offers: Offer[] }) {
  const allowed = useMe()?.actions ?? [];
  const isAsking = useIsAsking();
  return (
    <div className="offers" role="toolbar" aria-label="Next steps">
      {offers
        .filter(({ action }) => allowed.includes(action))
        .toSorted((a, b) => Number(b.primary) - Number(a.primary))
        .map((offer) => {
          const listed = CONTROLS[offer.action as Action["kind"]];
          const Control = listed ?? OfferButton;
          return (
            listed !== null && <Control key={offer.action} offer={isAsking ? { ...offer, primary: false } : offer} />
          );
        })}
    </div>
  );
}
