"""Diagnoses a fault, tests the planner's repair, and applies it once approved."""

from contract import limits
from contract.actions import ApproveRepair, Fix
from contract.cards import AssistantTurnCard, Card, DecisionCard, ErrorCard, NoticeCard
from contract.env import Env
from contract.planning import Evidence, Plan
from contract.runs import ExampleResult, Report
from contract.shape import replace
from contract.turn import (
    Context,
    RepairContext,
    Session,
    Staged,
    StepResult,
    Turn,
)
from contract.wording import count
from contract.workflow.definition import Workflow
from contract.workflow.plan_checks import plan_warnings
from contract.workflow.problems import OUTSIDE_FAULTS, Fault
from contract.workflow.validate import new_problems, validate
from contract.workspace import Draft
from handlers.action_echo import action_of
from handlers.drafts import add_examples, change_set, save, with_checkpoint
from handlers.expectations import outdated_examples
from handlers.failed_runs import nothing_to_repair
from handlers.pins import without_outdated_pins
from handlers.staging import invented, staged_of
from handlers.testing import examine

TRIES = 2


class Rejected(Exception):
    """The planner's repair is not offered, for the reason given."""


def fix(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    action, draft = action_of(turn, Fix), env.workspace.draft()
    examples = list(action.examples)
    run = env.runs.run(action.run_id) if action.run_id else None
    if action.run_id and not (run and run.is_test):  # a test's inputs came from an example
        if run and (why := nothing_to_repair(env, run, draft.workflow)):
            return StepResult(move="stay", context=ctx, cards=[why])
        example = env.runs.as_example(action.run_id)
        if example is None:
            error = ErrorCard(
                title="No such run",
                message=f"This workflow has no run {action.run_id}.",
                unchanged="The draft is untouched.",
                next="Choose a run from the list.",
            )
            return StepResult(move="stay", context=ctx, cards=[error])
        if not any(map(example.same_inputs, draft.workflow.examples)):
            examples.append(example)
    ctx = replace(ctx, staged=None, repair=RepairContext())
    if action.run_id or examples:  # a task of its own, so a revert takes back only what it adds
        ctx = replace(ctx, checkpoint=draft.revision if examples else None)
    return save("faulty", ctx, draft, add_examples(draft.workflow, examples), "Kept as an example")


def diagnose(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    draft = env.workspace.draft()
    if ctx.repair.faults and (ctx.repair.report is None or ctx.repair.report.workflow_hash == draft.workflow.hash()):
        return _diagnose(env, ctx, draft)
    found = examine(env, ctx, draft.workflow)  # `fix` comes here with no evidence yet
    if found.move != "faulty" or env.workspace.has_model():
        return found  # faults are stored before a model is asked, which may fail or be stopped
    return _diagnose(env, found.context, draft).prepend_cards(*found.cards)


def _diagnose(env: Env, ctx: Context, draft: Draft) -> StepResult:
    report, ctx = ctx.repair.report, replace(ctx, repair=replace(ctx.repair, report=None))
    faults = [fault for fault in ctx.repair.faults if fault.code not in OUTSIDE_FAULTS]
    if not faults:
        return _no_repair(ctx, "The fault is not in the workflow", "Put that right, then run the test again.")
    change = ctx.repair.change
    if report and change and (updated := outdated_examples(env, change, draft.workflow, report)):
        return _ask_about_expectations(ctx, draft, updated)
    if _tried_enough(ctx.repair.attempts, faults[0]):
        return _no_repair(ctx, f"{count(len(ctx.repair.attempts), 'repair')} did not mend it", "Say what to change.")

    evidence = _evidence(env, draft.workflow, faults, report)
    cards: list[Card] = []
    turned_down: Workflow | None = None
    for _ in range(TRIES):
        diagnosis = env.planner.diagnose(evidence)
        if diagnosis.repaired is not None and diagnosis.repaired == turned_down:
            break
        cards.append(AssistantTurnCard(text=diagnosis.cause, work=diagnosis.work))
        if diagnosis.repaired is None:
            break
        try:
            if diagnosis.repaired.examples != draft.workflow.examples:
                raise Rejected("it edits the examples.")
            repaired, fallen = without_outdated_pins(env, draft.workflow, diagnosis.repaired)
            trial = _prove(env, ctx, evidence, repaired)
        except Rejected as why:
            cards.append(NoticeCard(text=f"I turned that repair down: {why}"))
            evidence = replace(evidence, rejected=[*evidence.rejected, str(why)])
            turned_down = diagnosis.repaired
        else:
            ctx = replace(ctx, repair=replace(ctx.repair, faults=faults))
            return _offer(env, ctx, draft, repaired, trial).prepend_cards(*cards, *fallen)
    return _no_repair(ctx, "I have no repair for this", "Say what to change, or correct the example.").prepend_cards(
        *cards
    )


def _signature(fault: Fault) -> str:
    return f"{fault.step}:{fault.code}"


def _tried_enough(repairs: list[str], fault: Fault) -> bool:
    """Whether to stop trying. A new fault after each repair counts as progress, and doubles the tries."""
    return len(repairs) >= limits.REPAIRS * (1 if _signature(fault) in repairs else 2)


def _evidence(env: Env, workflow: Workflow, faults: list[Fault], report: Report | None) -> Evidence:
    run_id = next((result.run_id for result in report.results if result.fault in faults), None) if report else None
    detail = env.runs.detail(run_id) if run_id else None
    return Evidence(workflow=workflow, faults=faults, report=report, steps=detail.steps if detail else [])


def _prove(env: Env, ctx: Context, evidence: Evidence, repaired: Workflow) -> Report | None:
    """Tests a repair, and gives the report if there are examples. Raises `Rejected` if the repair is no good."""
    broken = evidence.workflow
    if problems := new_problems(broken, repaired):
        raise Rejected(problems[0].describe())
    if invented(env, repaired, ctx, broken):
        raise Rejected("it uses an address or key that you did not give.")
    if set(plan_warnings(repaired, "").constant_outputs) - set(plan_warnings(broken, "").constant_outputs):
        raise Rejected("it returns the example's answer instead of working it out.")
    if evidence.report is None:
        left = validate(repaired)
        if len(left) >= len(evidence.faults):
            raise Rejected("it mends none of the problems.")
        return env.runs.trial(repaired) if repaired.examples and not left else None

    trial = env.runs.trial(repaired)
    pairs = list(zip(evidence.report.results, trial.results, strict=True))
    if broke := [before.name for before, after in pairs if _is_worse(before, after)]:
        raise Rejected(f"it breaks what worked: {', '.join(broke)}.")
    if all((before.fault, before.mismatches) == (after.fault, after.mismatches) for before, after in pairs):
        raise Rejected("the test fails just as before.")
    return trial


def _is_worse(before: ExampleResult, after: ExampleResult) -> bool:
    if before.fault is None:
        return after.verdict != before.verdict
    return bool(before.mismatches and after.fault and not after.mismatches)  # it no longer runs to its end


def _offer(env: Env, ctx: Context, draft: Draft, repaired: Workflow, trial: Report | None) -> StepResult:
    card = change_set(draft.workflow, repaired, "A repair", proof=trial.verdict if trial else None)
    staged = Staged(purpose="repair", plan=Plan(workflow=repaired), hash=card.hash, base=draft.revision)
    by_itself = card.risk == "low" and card.proof in ("passed", "ran") and env.workspace.policy().auto_repair
    then = ApproveRepair(hash=staged.hash) if by_itself else None
    return StepResult(move="diagnosed", context=replace(ctx, staged=staged), cards=[card], then=then)


def _ask_about_expectations(ctx: Context, draft: Draft, updated: Workflow) -> StepResult:
    card = change_set(draft.workflow, updated, "The change gives other results than your examples expect")
    staged = Staged(purpose="expectations", plan=Plan(workflow=updated), hash=card.hash, base=draft.revision)
    question = NoticeCard(text="Are the new results right? If not, look for a repair, or revert.")
    return StepResult(move="diagnosed", context=replace(ctx, staged=staged), cards=[card, question])


def _no_repair(ctx: Context, title: str, advice: str) -> StepResult:
    error = ErrorCard(
        title=title,
        message=ctx.repair.faults[0].describe(),
        faults=ctx.repair.faults,
        unchanged="The workflow is left as it is.",
        next=advice,
    )
    return StepResult(move="diagnosed", context=ctx, cards=[error])


def approve_repair(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    text = "Applied a low-risk repair, as the settings allow" if turn.automatic else "Approved the repair"
    repair = replace(ctx.repair, attempts=[*ctx.repair.attempts, _signature(ctx.repair.faults[0])])
    return _apply_staged(env, turn, replace(ctx, repair=repair), text, "Repair")


def accept_outputs(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    return _apply_staged(env, turn, ctx.with_change(None), "Accepted the new results", "New expectations")


def _apply_staged(env: Env, turn: Turn, ctx: Context, decision: str, reason: str) -> StepResult:
    staged, draft = staged_of(ctx), env.workspace.draft()
    ctx = replace(ctx, staged=None)
    if staged.base != draft.revision:
        error = ErrorCard(
            title="The draft has changed since",
            message="It was edited elsewhere after this was proposed.",
            unchanged="That edit stands, and nothing was applied.",
            next="Run the test again.",
        )
        return StepResult(move="stay", context=ctx, cards=[error])
    if staged.purpose == "repair":
        saved = save("test", replace(ctx, checkpoint=draft.revision), draft, staged.plan.workflow, reason)
        saved = with_checkpoint(saved, draft, "Before a repair")
    else:  # part of the change that caused it, so one revert takes back both
        saved = save("test", ctx, draft, staged.plan.workflow, reason)
    return saved.prepend_cards(DecisionCard(text=decision, actor=turn.actor, hash=staged.hash))
