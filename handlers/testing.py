"""Running the examples, and sorting the outcome."""

from contract.actions import ProvideTestdata, RunTest
from contract.cards import Card, ErrorCard, FormCard, NoticeCard, TestResultCard
from contract.env import Env
from contract.planning import slots_of
from contract.runs import ExampleResult, Report, headline
from contract.states import PcState
from contract.turn import Context, Proof, Session, StepResult, Turn
from contract.wording import count
from contract.workflow.examples import Example
from contract.workflow.model import Workflow
from contract.workflow.validate import validate
from handlers.actions import action_of
from handlers.drafts import save, with_examples
from handlers.review import summary


def run_test(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    ctx = ctx.but(staged=None)
    if session.state is PcState.execution:
        workflow = env.workspace.draft().workflow
        if not _has_examples(workflow) and not validate(workflow):
            return _ask_for_data(ctx, workflow)
    if action_of(turn, RunTest).real_writes:
        ctx = ctx.but(consent=(turn.number + 1, env.workspace.draft().workflow.hash()))
    return StepResult(move="test", context=ctx)


def provide_testdata(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    given, draft = action_of(turn, ProvideTestdata).examples, env.workspace.draft()
    if given:
        return save("test", ctx, draft, with_examples(draft.workflow, given), "Test data")
    own = [example for example in draft.workflow.examples if not example.generated]
    samples = [
        sample.model_copy(update={"generated": True, "expect": None, "calls": None})
        for sample in env.planner.sample_inputs(draft.workflow)
    ]
    return save("test", ctx, draft, with_examples(draft.workflow, own + samples), "Made-up sample inputs")


def test(env: Env, turn: Turn, session: Session, ctx: Context) -> StepResult:
    workflow = env.workspace.draft().workflow
    consented = ctx.consent == (turn.number, workflow.hash())
    return examine(env, ctx.but(consent=None), workflow, real_writes=consented)


def examine(env: Env, ctx: Context, workflow: Workflow, *, real_writes: bool = False) -> StepResult:
    """Check and test the draft. It is `sound`, is `faulty`, or is in `need_data`."""
    if problems := validate(workflow):
        error = ErrorCard(
            title=f"The workflow has {count(len(problems), 'problem')}",
            message=" ".join(problem.describe() for problem in problems[:3]),
            faults=problems,
            unchanged="Nothing was run.",
            next="I will look for a repair.",
        )
        return StepResult(move="faulty", context=ctx.but(faults=problems, report=None, proof=None), cards=[error])
    if not _has_examples(workflow):
        return _ask_for_data(ctx, workflow)

    report = env.runs.test_with_real_writes(workflow) if real_writes else env.runs.test(workflow)
    card = TestResultCard(headline=headline(report), report=report)
    ctx = ctx.but(proof=_proof(report), faults=report.faults())
    failed = [result for result in report.results if result.fault]
    if not failed:
        ctx = ctx.but(repairs=[], changed_on_purpose=False)
        return StepResult(move="sound", context=ctx, cards=[card, summary(env, ctx, workflow)])
    if all(_is_about_the_input(result) for result in failed):
        error = ErrorCard(
            title="The test data does not fit",
            message=ctx.faults[0].describe(),
            faults=ctx.faults,
            unchanged="The workflow is untouched, and your values are kept.",
            next="Correct the test data, and run the test again.",
        )
        return StepResult(move="need_data", context=ctx, cards=[card, error, _testdata_form(workflow)])
    return StepResult(move="faulty", context=ctx.but(report=report), cards=[card])


def _is_about_the_input(result: ExampleResult) -> bool:
    """A service that does not know a made-up id says nothing about the workflow, and neither does a `fail` step
    that turns down an input of which nothing was expected.
    """
    code = result.fault and result.fault.code
    if code == "failed_on_purpose":
        return not result.expected and result.expected_calls is None
    return code == "bad_input" or (result.generated and code == "http_status")


def _has_examples(workflow: Workflow) -> bool:
    return any(not example.skip for example in workflow.examples)


def _ask_for_data(ctx: Context, workflow: Workflow) -> StepResult:
    if workflow.inputs:
        return StepResult(move="need_data", context=ctx, cards=[_testdata_form(workflow)])
    passed: Card = NoticeCard(text="It takes no inputs, so I will simply run it.")
    once = ProvideTestdata(examples=[*workflow.examples, Example()])  # the skipped ones stay
    return StepResult(move="need_data", context=ctx, cards=[passed], then=once)


def _testdata_form(workflow: Workflow) -> FormCard:
    inputs, outputs = slots_of(workflow)
    return FormCard(purpose="testdata", inputs=inputs, outputs=outputs, examples=workflow.examples)


def _proof(report: Report) -> Proof:
    return Proof(
        hash=report.workflow_hash,
        verdict=report.verdict,
        headline=headline(report),
        simulated=report.simulated,
        unreached=report.unreached,
    )
