"""Runs the draft's examples, and asks for test data if it has none."""

from functools import partial

from contract.actions import ProvideTestdata, RunTest
from contract.cards import Card, ErrorCard, FormCard, NoticeCard, TestResultCard
from contract.env import Env
from contract.errors import BadInput
from contract.planning import slots_of
from contract.runs import ExampleResult, Report, headline
from contract.shape import replace
from contract.states import PcState
from contract.turn import (
    Context,
    Proof,
    RepairContext,
    Session,
    StepResult,
    Turn,
)
from contract.wording import count
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from contract.workflow.validate import validate
from contract.workspace import Draft
from handlers.action_echo import action_of
from handlers.drafts import from_a_form, not_changed, rebased, save, with_examples
from handlers.review import summary


def run_test(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    ctx = replace(ctx, staged=None)
    if session.state is PcState.execution:
        workflow = env.workspace.draft().workflow
        if not _has_examples(workflow) and not validate(workflow):
            return _ask_for_data(env, ctx)
    if action_of(turn, RunTest).real_writes:
        ctx = replace(ctx, consent=(turn.number + 1, env.workspace.draft().workflow.hash()))
    return StepResult(move="test", context=ctx)


def provide_testdata(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    result = _with_testdata(env, action_of(turn, ProvideTestdata), ctx)
    return replace(result, context=replace(result.context, samples="current"))


def _with_testdata(env: Env, action: ProvideTestdata, ctx: Context) -> StepResult:
    draft = env.workspace.draft()
    if action.examples and action.exact:
        return save("test", ctx, draft, with_examples(draft.workflow, action.examples), "Test data")
    if action.examples:
        base = next(number for number in (action.revision, ctx.form_revision, draft.revision) if number is not None)
        change = from_a_form(partial(with_examples, examples=action.examples))
        try:
            given, cards = rebased(env, draft, base, change, action.overwrite)
        except BadInput as error:
            return not_changed(ctx, str(error))
        return save("test", ctx, draft, given, "Test data").append_cards(*cards)
    own = [example for example in draft.workflow.examples if not example.is_sample()]
    samples = [
        replace(sample, generated=True, expect=None, calls=None) for sample in env.planner.sample_inputs(draft.workflow)
    ]
    return save("test", ctx, draft, with_examples(draft.workflow, own + samples), "Made-up sample inputs")


def test(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    workflow = env.workspace.draft().workflow
    consented = ctx.consent == (turn.number, workflow.hash())
    return examine(env, replace(ctx, consent=None), workflow, real_writes=consented)


def examine(env: Env, ctx: Context, workflow: Workflow, *, real_writes: bool = False) -> StepResult:
    """Validates and tests the draft. The outcome is `sound`, `faulty` or `need_data`."""
    if problems := validate(workflow):
        error = ErrorCard(
            title=f"The workflow has {count(len(problems), 'problem')}",
            message=" ".join(problem.describe() for problem in problems[:3]),
            faults=problems,
            unchanged="Nothing was run.",
            next="I will look for a repair.",
        )
        ctx = replace(ctx, proof=None, repair=replace(ctx.repair, faults=problems, report=None))
        return StepResult(move="faulty", context=ctx, cards=[error])
    if not _has_examples(workflow):
        return _ask_for_data(env, ctx)
    if ctx.samples == "outdated" and any(example.is_sample() and not example.skip for example in workflow.examples):
        return _sample_again(ctx)

    report = env.runs.test_with_real_writes(workflow) if real_writes else env.runs.test(workflow)
    card = TestResultCard(headline=headline(report), report=report)
    ctx = replace(ctx, proof=_proof(report), repair=replace(ctx.repair, faults=report.faults()))
    failed = [result for result in report.results if result.fault]
    if not failed:
        ctx = replace(ctx, repair=RepairContext())
        return StepResult(move="sound", context=ctx, cards=[card, summary(env, ctx, workflow)])
    if ctx.samples == "edited" and all(map(_lacks_data, failed)):
        return _sample_again(ctx)
    if all(_is_about_the_input(result) for result in failed):
        error = ErrorCard(
            title="The test data does not fit",
            message=ctx.repair.faults[0].describe(),
            faults=ctx.repair.faults,
            unchanged="The workflow is untouched, and your values are kept.",
            next="Correct the test data, and run the test again.",
        )
        return _testdata_form(ctx, env.workspace.draft()).prepend_cards(card, error)
    return StepResult(move="faulty", context=replace(ctx, repair=replace(ctx.repair, report=report)), cards=[card])


def _sample_again(ctx: Context) -> StepResult:
    notice = NoticeCard(text="The workflow now needs other inputs, so I will make up new samples.")
    return StepResult(move="need_data", context=ctx, cards=[notice], then=ProvideTestdata())


def _lacks_data(result: ExampleResult) -> bool:
    """Whether a sample is refused, or lacks a column or field that is not just misspelt."""
    fault = result.fault if result.generated else None
    return fault is not None and (fault.code == "bad_input" or (fault.code == "unknown_name" and not fault.nearest))


def _is_about_the_input(result: ExampleResult) -> bool:
    """Whether the example's data is at fault and not the workflow.

    That includes a made-up id that a service does not know, and an input that a `fail` step turns down when the
    example expects nothing.
    """
    code = result.fault and result.fault.code
    if code == "failed_on_purpose":
        return not result.expected and result.expected_calls is None
    return code == "bad_input" or (result.generated and code == "http_status")


def _has_examples(workflow: Workflow) -> bool:
    return any(not example.skip for example in workflow.examples)


def _ask_for_data(env: Env, ctx: Context) -> StepResult:
    draft = env.workspace.draft()
    if draft.workflow.inputs:
        return _testdata_form(ctx, draft)
    passed: Card = NoticeCard(text="It takes no inputs, so I will simply run it.")
    once = ProvideTestdata(examples=[*draft.workflow.examples, Example()])  # the skipped ones stay
    return StepResult(move="need_data", context=replace(ctx, form_revision=draft.revision), cards=[passed], then=once)


def _testdata_form(ctx: Context, draft: Draft) -> StepResult:
    (inputs, outputs), examples = slots_of(draft.workflow), draft.workflow.examples
    form = FormCard(purpose="testdata", inputs=inputs, outputs=outputs, examples=examples, revision=draft.revision)
    return StepResult(move="need_data", context=replace(ctx, form_revision=draft.revision), cards=[form])


def _proof(report: Report) -> Proof:
    return Proof(
        hash=report.workflow_hash,
        verdict=report.verdict,
        headline=headline(report),
        simulated=report.simulated,
        unreached=report.unreached,
    )
