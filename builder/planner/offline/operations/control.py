"""Defines operations that wait, retry, and ask a person first."""

from builder.planner.offline.grammar import choices
from builder.planner.offline.operations.registry import Readings, operation
from builder.planner.offline.partial_plan import PartialPlan, Term
from contract import limits
from contract.workflow.base import Retry
from contract.workflow.connector_steps import HttpStep
from contract.workflow.control_steps import ApprovalStep, OutputStep, WaitStep
from contract.workflow.steps import ForEachStep, Step, walk

SECONDS = {"second|seconds|sec|secs": 1, "minute|minutes|min|mins": 60, "hour|hours": 3600, "day|days": 86400}
choices("span", {wording: (wording.partition("|")[0], seconds) for wording, seconds in SECONDS.items()})
choices("times", {"once": 1, "twice": 2})


@operation("values", "(wait|pause|sleep) [for] [{count}] {span}", offer="Wait … minutes")
def wait(plan: PartialPlan, span: tuple[str, int], count: int = 1) -> Readings:
    if count * span[1] <= limits.WAIT_SECONDS:
        title = f"Wait {count} {span[0]}{'s' * (count != 1)}"
        step = WaitStep(id=plan.new_id("wait"), title=title, seconds=count * span[1])
        yield plan.then(step).but(reply=plan.reply or Term("waited", f"{step.id}.waited", "number"))


FAILS = "((if|when) (it|that|request|call) fails|on (failure|error))"


@operation(
    "values",
    f"[{FAILS} [,]] (retry|retrying|try again) [it] [[up to] {{count}} times|{{count:times}}] [{FAILS}]",
    "with [up to] {count} retries",
    attaches=True,
    offer="Retry up to … times",
)
def retry(plan: PartialPlan, count: int = 2) -> Readings:
    calls = [step for step in walk(plan.steps) if isinstance(step, HttpStep) or step.family == "model"]
    for call in calls[-1:] if 0 < count < limits.ATTEMPTS else ():
        note = "A write is tried again only when it surely did not arrive." * call.writes()
        yield plan.replacing(call, retry=Retry(attempts=count + 1)).assuming(note)


SENDING = "before (sending|posting|you (send|post)|(it|anything) (is sent|goes out)) [it|them|anything]"
ASK = "(ask [for (approval|confirmation)]|(get|require|wait for) (approval|ok)|(check|confirm) with|let approve [it])"


@operation("values", f"{ASK} (first|{SENDING})", f"{SENDING} [,] {ASK}", "(ask|wait) for approval", attaches=True)
@operation("values", "[only] (after|once|if) i approve [it]", attaches=True, offer="Ask me before sending")
def ask_first(plan: PartialPlan) -> Readings:
    yield plan.but(asks_first=True)


def add_approvals(plan: PartialPlan) -> PartialPlan:
    """Adds an approval before each write, if the goal asks for one. The approver's edit is what gets sent."""
    for step in plan.steps if plan.asks_first else ():
        call = next((inner for inner in walk([step]) if inner.writes()), None)
        if call and not any(edge.endswith(".approved") for edge in step.after):
            id, field = plan.new_id("approve"), "items" if isinstance(step, ForEachStep) else "body"
            question = f"{call.title}?"
            stop = plan.new_id("rejected")
            steps: tuple[Step, ...] = (
                ApprovalStep(id=id, title="Ask first", after=step.after, question=question, value=getattr(step, field)),
                OutputStep(id=stop, title="Stop: not approved", after=[f"{id}.rejected"], values={"approved": False}),
                step.model_copy(update={"after": [f"{id}.approved"], field: f"{{{{ {id}.value }}}}"}),
            )
            plan = plan.but(steps=tuple(new for old in plan.steps for new in (steps if old is step else [old])))
    return plan
