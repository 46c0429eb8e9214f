"""Recognizes the user's questions, and answers them from the workflow itself."""

import re

from builder.planner.offline.words import listed, sentence, stems
from contract.planning import MessageContext
from contract.workflow.control_steps import OutputStep
from contract.workflow.definition import Workflow
from contract.workflow.steps import Step, walk

_ASKS = re.compile(
    r"(why|what|what's|whats|how|which|where|when|who)\b.*|(is|are|does|did|will|do you)\b.*\?|explain\b.*", re.I | re.S
)
_SUGGESTS = re.compile(
    r"((can|could|would|will) (you|we)|how about|what about|what if|why not|when\b[^?]*$|where\b[^?]*$)", re.I
)
_COMMON = frozenset(stems("the step is this what why it a do does here there row where of to"))


def reply(text: str, situation: MessageContext) -> str:
    """Returns the answer, or "" if the text is not a question."""
    text, workflow = text.strip(), situation.workflow
    asks = text.endswith("?") or (
        _ASKS.fullmatch(text) and not (situation.questions and text.lower().startswith("how many"))
    )
    if not asks or _SUGGESTS.match(text):
        return ""
    if re.search(r"\b(fail\w*|wrong|error|problem|broke\w*)\b", text, re.I):
        return " ".join(fault.describe() for fault in situation.faults[:3]) or "I know of no fault in it."
    if workflow is None or not workflow.steps:
        waiting = f" I am waiting to hear: {situation.questions[0].text}" if situation.questions else ""
        return f"Nothing is built yet.{waiting or ' Give me an example, or go on without one, and I will plan it.'}"
    if steps := _named_steps(text, workflow):
        return " ".join(_purpose(step, situation) for step in steps)
    if re.search(r"\bwhy\b.*\bsteps?\b", text, re.I):
        return " ".join(_purpose(step, situation) for step in walk(workflow.steps))
    known = re.search(
        r"\b(do|does|doing|work|works|explain|inputs?|outputs?|takes?|gives?|returns?|steps?)\b", text, re.I
    )
    return ("" if known else "With no model I can only say what the workflow does. ") + _overview(workflow)


def _title(step: Step) -> str:
    return step.title or sentence(step.id.replace("_", " "))


def _named_steps(text: str, workflow: Workflow) -> list[Step]:
    words = set(stems(text)) - _COMMON
    scores = [(len(words & {*stems(step.id), *stems(step.title)}), step) for step in walk(workflow.steps)]
    best = max(score for score, _ in scores)
    return [step for score, step in scores if best and score == best][:3]


def _purpose(step: Step, situation: MessageContext) -> str:
    asked = [f"“{item.requirement}”" for item in situation.coverage if step.id in item.steps]
    if asked:
        return f"“{_title(step)}” is there because you asked: {listed(asked)}."
    users = [
        f"“{_title(s)}”"
        for s in walk(situation.workflow.steps if situation.workflow else [])
        if any(e.partition(".")[0] == step.id for e in s.after)
    ]
    if isinstance(step, OutputStep):
        return f"“{_title(step)}” hands back {listed(list(step.values))}."
    return f"“{_title(step)}” leads to {listed(users)}." if users else f"No other step follows “{_title(step)}”."


def _overview(workflow: Workflow) -> str:
    doing = "; ".join(_title(step) for step in walk(workflow.steps) if not isinstance(step, OutputStep))
    inputs = listed(list(workflow.inputs)) or "no input"
    return f"It takes {inputs}, and gives {listed(workflow.output_names()) or 'nothing'}. Its steps: {doing}."
