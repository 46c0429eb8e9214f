"""Builds one model step, with the goal as its prompt, for a text task that no operation can parse."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from builder.planner.offline.context import PlanningContext, open_input
from builder.planner.offline.grammar import GoalReader
from builder.planner.offline.operations.model_slots import (
    KEYWORDS,
    LANGUAGES,
    NO_MODEL,
    is_readable,
    names_no_classes,
    says,
)
from builder.planner.offline.partial_plan import Clause, PartialPlan, Term, member, type_of
from builder.planner.offline.terms import PROSE, RESERVED, is_prose
from builder.planner.offline.words import SEPARATORS, sentence, singular, tokenise
from contract.shape import Json, JsonObject
from contract.workflow.control_steps import OutputStep
from contract.workflow.matching import is_matcher
from contract.workflow.model_steps import LlmStep

AS_INSTRUCTIONS = "Your words go to a model as its instructions. Nothing but the examples checks that it follows them."
JOBS = {
    "summary": r"summari[sz]e|sum (\w+ )?up|condense|boil .* down"
    r"|(give|write|make|create|produce|turn|need|want) .*(summary|summaries|tldr|tl dr|recap|gist|digest)",
    "translation": r"translate|(give|write|need|want) .*translation"
    rf"|(put|turn|render) .* (in|into) ({'|'.join(LANGUAGES.split())})",
    "draft": r"draft|reply|respond|rewrite|rephrase|reword|proofread|(answer|explain) (the|this|each|a|an)"
    r"|(write|compose|suggest|generate|come up with) (\S+ ){0,4}(reply|replies|response|answer|email|description|post"
    r"|headline|title|subject line|tweet|apology|letter|caption|blurb|poem|back)s?",
    "category": r"classify|categori[sz]e|triage|(label|tag|route|sort|mark) .* (as|into|to) .*"
    r"|(decide|tell|say|judge|detect|work out|figure out) .*(whether|if (its|it is|it sounds)"
    r"|which (team|category|department))"
    r"|(\S+ ){0,5}(sentiment|tone of|mood of)",
    "details": r"extract|(pull|pick) (\S+ ){0,9}(out|from)"
    r"|(list|find|identify|get) .*(action items|key points|decisions)",
}
"""Maps each kind of result to the start of a clause that asks for it."""
_OPENING = re.compile(
    r"((please|pls|just|first|now|so|(can|could|would) you|(i|we|id|wed) ((need|want|would like|like)( you| it)? to )?"
    r"|help( me| us)?|(use|have|ask|get) (an? |the )?(ai|llm|model)( to)?"
    r"|(a )?(workflow|flow) (that|to)|it should) ?\b)*"
)
_WRITING = frozenset(
    """keep use make be leave mention say include avoid give return output list sign thank apologise apologize explain
    offer ask address match preserve read take write start end treat ignore skip put tell pick choose answer stay
    highlight note focus stick invent promise acknowledge add find identify assume like given here heres need want
    follow sound provide show get""".split()  # noqa: SIM905
)
"""These verbs describe writing. Any other command is work that a model step cannot do."""
_OBJECTS = frozenset(["it", "them", "the", "me", "us", "a", "an", "my", "our", "each", "every", "this", "these"])
_OTHER_VERBS = re.compile(
    r"(send|post|e?mail|notify|alert|forward|save|store|upload|publish|print|fetch|download|scrape|search|look|check"
    r"|calculate|compute|count|total|sum|average|multiply|convert|schedule|book|pay|wait|retry|sort|rank|group|dedupe"
    r"|work out) \S"
)
_FIELD_WORDS = ("total", "email", "post", "pay", "check", "store")
"""These can begin a name, such as "total cost", as well as a command."""
_PLACES = r"slack|teams|notion|gmail|inbox|crm|jira|trello|calendar|database|spreadsheet|sheet|file|folder|channel|web"
_OTHER_WORK = re.compile(
    rf"https?://|\{{[{{%#]|…|\b((to|into|on|in) (\w+ ){{0,2}}({_PLACES})|(every|each) (\w*day|morning|evening|night"
    r"|hour|week|month)|daily|hourly|at \d+(:\d+)? ?[ap]m|add (\w+ )?up|how many|ask me|my approval|exchange rate"
    r"|(tell|ask|give it to) (the|my|our) |audio|video|recording|photo|image|predict|guarantee"
    r"|(be|get|gets|it|them) (then )?(sent|e?mailed|posted|saved|forwarded|stored|printed|published|uploaded))\b",
    re.I,
)
_RULE = re.compile(
    r"\b((over|under|above|below|than|least|most) \W?\d|(starts?|begins?|ends?|starting|beginning|ending) with|digits?"
    r"|looks? like|pattern|followed by|brackets|(after|before|between) the|hashtags?|urls?|links|numbers|log lines?"
    r"|palindrome|letters|characters|length|longer|shorter|empty|blank|(upper|lower) ?case|valid)",
    re.I,
)
"""These words show that the task follows a rule, and needs no model."""
_TABLE_WORK = re.compile(
    r"\b(per|by|only|top|drop|remove|skip|ignore|except|where|totals?|counts?|average|duplicates?|csv|columns?)\b", re.I
)


def model_step_plan(goal: str, unread: Sequence[str], context: PlanningContext) -> PartialPlan | None:
    tokens = tokenise(goal)
    said = " ".join("|" if token.key in SEPARATORS else token.key for token in tokens)
    clauses = [_OPENING.sub("", part.strip(), 1).strip() for part in said.split("|")]
    jobs = {clause: job for clause in clauses for job, form in JOBS.items() if re.match(rf"({form})\b", clause)}
    reader = GoalReader(tokens, PartialPlan(context))
    if not jobs or says(reader, NO_MODEL) or _OTHER_WORK.search(goal):
        return None
    if any(_is_other_work(clause, "details" in jobs.values()) for clause in clauses if clause not in jobs):
        return None
    if {"category", "details"} & {*jobs.values()} and (says(reader, KEYWORDS) or _RULE.search(goal)):
        return None
    if any(map(names_no_classes, unread)) and not re.search(r"\bor\b|[:/]", goal):
        return None
    job = next(iter(jobs.values()))
    inputs = _inputs(goal, job, context)
    return _sketch(goal, job, inputs, context) if inputs else None


def asks_for_other_work(clause: str) -> bool:
    return bool(_OTHER_WORK.search(clause) or _OTHER_VERBS.match(clause))


def _is_other_work(clause: str, lists_fields: bool) -> bool:
    verb, following, *_ = [*clause.split(), "", ""]
    is_order = following in _OBJECTS and verb not in RESERVED and not verb.endswith(("ing", "s"))
    is_field = lists_fields and verb in _FIELD_WORDS and following not in _OBJECTS
    return (is_order and verb not in _WRITING) or (bool(_OTHER_VERBS.match(clause)) and not is_field)


def _inputs(goal: str, job: str, context: PlanningContext) -> list[Term]:
    """Returns every input if one of them is prose and the goal asks for no table work."""
    if context.open:
        nouns = [token.key for token in tokenise(goal) if singular(token.key) in PROSE and token.key != "sentence"]
        return [] if _TABLE_WORK.search(goal) else [*filter(None, (open_input(n).typed("text") for n in nouns[:1]))]
    inputs = [term for term in context.given_values if term.expression == member("inputs", term.name)]
    columns = [term for table in context.given_tables for term in table.columns]
    is_many = bool(columns) or any(term.type == "list" for term in inputs)
    texts = [term for term in (*context.given_values, *columns) if is_readable(term) and term.type != "any"]
    has_text = any(is_prose(term) or (job in ("translation", "draft") and not columns) for term in texts)
    return inputs if has_text and not (is_many and _TABLE_WORK.search(goal)) else []


def _sketch(goal: str, job: str, inputs: list[Term], context: PlanningContext) -> PartialPlan:
    schemas = {name: _schema(value, job == "details") for name, value in context.expected.items()}
    is_text = len(schemas) < 2 and job != "category" and all(s == {"type": "string"} for s in schemas.values())
    form = f"Give only the {job}." if is_text or not schemas else "Give the results as the JSON that is asked for."
    step = LlmStep(
        id=job,
        title=f"Have a model give the {job}",
        prompt=f"Do this with the attached data.\n\n{goal.strip()}\n\n{form}",
        attachments={term.name: term.value for term in inputs},
        json_schema=_object(schemas) if schemas and not is_text else None,
    )
    values: JsonObject = {
        name: f"{{{{ {member(f'{job}.json', name) if step.json_schema else f'{job}.text'} }}}}"
        for name in schemas or [job]
    }
    plan = (
        PartialPlan(context).then(step, *inputs).then(OutputStep(id="output", title="Give the result", values=values))
    )
    return replace(plan, clauses=(Clause(sentence(goal), (job,)),)).assuming(AS_INSTRUCTIONS)


def _object(properties: dict[str, JsonObject]) -> JsonObject:
    names: list[Json] = [*properties]
    return {"type": "object", "properties": {**properties}, "required": names, "additionalProperties": False}


def _schema(value: Json, may_be_absent: bool) -> JsonObject:
    """Derives a JSON Schema from an expected value, without any of its content."""
    if isinstance(value, dict) and is_matcher(value):
        shown = cast(list[Json], value.get("$one_of") or value.get("$near") or [""])
        return _schema(shown[0], may_be_absent)
    if isinstance(value, dict):
        return _object({name: _schema(part, may_be_absent) for name, part in value.items()})
    if isinstance(value, list):
        return {"type": "array", "items": _schema(value[0], may_be_absent) if value else {}}
    type = {"text": "string", "any": "string"}.get(kind := type_of([value]), kind)
    return {"type": [type, "null"] if may_be_absent or value is None else type}
