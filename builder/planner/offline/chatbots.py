"""Builds a chatbot from a goal that asks for one, with a knowledge search if the goal names documents."""

import re

from builder.planner.offline.model_fallback import AS_INSTRUCTIONS, asks_for_other_work
from builder.planner.offline.operations.knowledge import LIBRARIES
from builder.planner.offline.partial_plan import member
from builder.planner.offline.words import FILLERS, sentence
from contract.planning import Brief, Coverage, Plan
from contract.shape import JsonObject
from contract.workflow.connector_steps import KnowledgeSearchStep
from contract.workflow.control_steps import ANSWER, AnswerStep, OutputStep
from contract.workflow.definition import Chat, Input, Workflow, name_from
from contract.workflow.model_steps import LlmStep
from contract.workflow.steps import Step

REMEMBERED_TURNS = 10
_ASKING = (
    r"\W*(?:(?:please|pls|hi|hello|just|(?:can|could|would) you|help (?:me|us)|let['’]?s|to|have"
    r"|(?:i|we)(?:['’]d| would)? (?:need|want|like)(?: you)?|need|want)[ ,]+)*"
    r"(?:(?:make|build|create|set ?up|design|write|give|add|start|put together|spin up) (?:me |us )?)?"
)
_KIND = r"(?:(?!(?:the|of|in|from|for|to|per|by|each|every|my|our|and|that)\b)[\w'’-]+ ){0,4}?"
_LINKS = r"that|which|who|for|to|with|about|on|over|from|based|so|where|and|in|please|\w+ing"
_ENDS = rf"(?=\s*$|\s*[.,:;!?(]| (?:{_LINKS})\b)"
_TALKS = r"chats?|talks?|converses?|(?:answers?|repl(?:y|ies) to|responds? to) (?:\S+ ){0,3}questions"
_NAMED = re.compile(
    rf"{_ASKING}(?:(?:an?|(?:my|our) own) |(?=(?:\S+ ){{0,2}}\S*bot\W*$|chat ?bot ))"
    rf"(?P<name>{_KIND}(?:chat[ -]?bot|chat ?flow"
    r"|(?:chat|conversational|virtual) (?:assistant|agent|ai|bot|workflow)|(?:support|live) chat"
    r"|(?:support|service|faq|help ?desk|help|q&a|hr|sales|ai) (?:bot|assistant)"
    rf"|(?:bot|assistant|agent|tutor|coach|helper)(?=.*\b(?:{_TALKS})\b))){_ENDS}",
    re.I | re.S,
)
_UNNAMED = re.compile(
    rf"{_ASKING}(?:let \w+ |(?:something|a way) (?:\w+ ){{1,3}})?"
    r"(?:chat|talk|have a conversation) (?:with|to) (?!\w+ by\b)",
    re.I,
)
_LIBRARY = re.compile(rf"\b(?:(?P<word>\w+) )?(?P<noun>{LIBRARIES})\b(?: (?:called|named) (?P<called>\w[\w-]*))?", re.I)
_CLAUSE_END = re.compile(r"(?:[,;.](?:\s|$)|\n|\b(?:and|then|that|which|who)\b)+\s*", re.I)
_LEAD_IN = re.compile(r"\s*(?:(?:it|can|should|will|must|also|to)\s+)*", re.I)
_ACTS = re.compile(r"(?:look|open|create|file|cancel|issue|track|update|call|log|raise|escalate|transfer|hand) \S")
ROLE = "You are a chatbot, talking with one person. Be brief and friendly. Your maker asked for this:"
LIMITS = "You can only talk. Never claim to have looked up, sent or changed anything, and say so when you do not know."
FROM_PASSAGES = "Take facts from the attached passages alone. If they do not hold the answer, say so."


def chatbot(brief: Brief) -> Plan | None:
    goal = " ".join(brief.goal.split())
    named = _NAMED.match(goal)
    if not (asked := named or _UNNAMED.match(goal)):
        return None
    examples = [example for example in brief.examples if not example.skip]
    given = {name: value for example in examples for name, value in example.inputs.items()}
    message = next((name for name in ("message", *given) if isinstance(given.get(name), str)), "message")
    inputs = {message: Input()} | {name: Input(type="any", required=False) for name in given if name != message}
    left_out = [clause for clause in _clauses(goal[asked.end() :]) if _is_more_than_talk(clause)]
    base = _base(goal, left_out)
    steps = _steps(goal, message, [*inputs][1:], base)
    if others := {name for example in examples for name in example.expect or {}} - {ANSWER}:
        values: JsonObject = dict.fromkeys(sorted(others), "{{ write.text }}")
        steps.append(OutputStep(id="result", title="Give the result", after=["reply"], values=values))
    title = sentence(named["name"]) if named else "Chatbot"
    workflow = Workflow(
        name=name_from(title),
        title=title,
        goal=brief.goal,
        chat=Chat(message=message, opening="Hello! How can I help?"),
        inputs=inputs,
        steps=steps,
        examples=brief.examples,
    )
    return Plan(
        workflow=workflow,
        coverage=[
            Coverage(requirement=sentence(asked[0].strip() if left_out else goal), steps=[step.id for step in steps])
        ],
        assumptions=[
            AS_INSTRUCTIONS,
            f"It remembers the last {REMEMBERED_TURNS} exchanges of a conversation.",
            "It answers from your documents."
            if base
            else "It knows only what the model knows, and none of your documents.",
        ],
        left_out=left_out,
    )


def _clauses(text: str) -> list[str]:
    return [bare for part in _CLAUSE_END.split(text) if (bare := _LEAD_IN.sub("", part, 1).strip())]


def _is_more_than_talk(clause: str) -> bool:
    order = re.sub(r"^(\w+?)(?:(?<=ch)es|s) ", r"\1 ", clause.lower()).replace("notifie ", "notify ")
    if _LIBRARY.search(clause) and order.startswith(("search", "look", "check")):
        return False
    return asks_for_other_work(order) or bool(_ACTS.match(order))


def _base(goal: str, left_out: list[str]) -> str | None:
    """Names the knowledge base after the goal's words. The resource card later binds it to an existing base."""
    for found in _LIBRARY.finditer(goal):
        if not any(found[0] in clause for clause in left_out):
            word = (found["word"] or "").lower()
            is_name = word and word not in FILLERS | {"my", "our", "from", "using", "with", "over", "on", "an"}
            return (found["called"] or name_from(found[0] if is_name else found["noun"]))[:60]
    return None


def _steps(goal: str, message: str, others: list[str], base: str | None) -> list[Step]:
    said = _input(message)
    attachments: JsonObject = {name: _input(name) for name in others}
    steps: list[Step] = []
    if base:
        # A follow-up such as "and for part-timers?" finds nothing without the message before it.
        query = f"{said} {{% for earlier in chat.history[-2:-1] %}}{{{{ earlier.content }}}}{{% endfor %}}"
        steps.append(KnowledgeSearchStep(id="search", title="Search the documents", base=base, query=query))
        attachments["passages"] = "{{ search.text }}"
    as_typed = re.sub(r"\{(?=[{%#])", "{ ", goal)  # The goal must not be read as a template.
    write = LlmStep(
        id="write",
        title="Write the reply",
        after=[step.id for step in steps],
        system="\n\n".join([ROLE, as_typed, LIMITS, *([FROM_PASSAGES] if base else [])]),
        history=f"{{{{ chat.history[-{2 * REMEMBERED_TURNS}:] }}}}",
        prompt=said,
        attachments=attachments,
    )
    return [*steps, write, AnswerStep(id="reply", title="Reply", after=["write"], text="{{ write.text }}")]


def _input(name: str) -> str:
    return f"{{{{ {member('inputs', name)} }}}}"
