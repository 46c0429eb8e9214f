"""Asks about the unclear parts of a goal, and rewrites the goal with the answers."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cache

from builder.planner.offline.grammar import WORDINGS, GoalReader, WordingParts, compiled
from builder.planner.offline.operations import OPERATIONS, Operation
from builder.planner.offline.operations.model_slots import KEYWORDS, NO_MODEL, names_no_classes, says
from builder.planner.offline.partial_plan import PartialPlan
from builder.planner.offline.search import search
from builder.planner.offline.terms import RESERVED, closest
from builder.planner.offline.words import FILLERS, listed, singular, stems, tokenise
from contract.planning import Answer, Question
from contract.shape import digest

LEAVE_OUT = "Leave it out"
BUILD_ANYWAY = "Build it as I said"
READING, MISMATCH = "reading", "mismatch"
BLANK = "…"
MAX_OFFERS = 3
USUAL_CLASSES = ("billing, technical or other", "urgent or normal", "bug, feature request or question")
_WAIVER = re.compile(r"(leave (it|that|this) out|(skip|ignore|drop|forget)( (it|that|this))?|never ?mind)\W*", re.I)
_URL = re.compile(r"https?://(?:\[secret |\S)+")
_CALLS = re.compile(r"\b(post|send|fetch|download|api|webhook|endpoint|notify|upload)\b", re.I)
_THINKS = re.compile(r"\b(summari[sz]e|translate|draft|route|triage|classify|categori[sz]e)\b", re.I)
_VAGUE = re.compile(r"\b(big|large|small|expensive|cheap|high-value|too \w+|(the |a )?(threshold|limit))\b", re.I)
_AIMLESS = re.compile(r"\b(automate|do|fix|improve) (whatever|something|anything|everything|stuff|things)\b", re.I)
_PHYSICAL = re.compile(
    r"\b(shelf|shelves|drawer|post office|bank counter|box (them|it) up|in person|by hand"
    r"|(walk|feed|wash|water|mow|cook|vacuum|paint|drive|sweep|brew) (the|my|our|me|some)"
    r"|(clean|tidy|fold|iron|do) (the|my|our) (house|room|kitchen|desk|laundry|dishes|shirts)"
    r"|(make|bring|fetch|get|pour|bake)( me| us)?( an?| some| my| the)?( \w+ of)?"
    r" (coffee|tea|drink|beer|sandwich|cake|pizza|breakfast|lunch|dinner|bed)(?! (?!please|now|and|every)\w))\b",
    re.I,
)


def answered(goal: str, answers: Sequence[Answer]) -> tuple[str, list[str]]:
    """Returns the goal with each answer in place of its clause, and the clauses that the user left out."""
    left_out = []
    for answer in answers:
        text, quoted = answer.text.strip(), re.search("“(.*)”", answer.question.text, re.DOTALL)
        if not text or answer.question.id.startswith(READING) or text == BUILD_ANYWAY:
            continue
        clause = quoted[1] if quoted and answer.question.id.startswith("clause") else None
        if clause is None:
            goal = f"{goal}\n{text}"
        elif clause not in goal:  # The question was about a decision's missing last case.
            start = clause.removesuffix(f", otherwise {BLANK}")
            rest = re.sub(r"(?i)^(otherwise|else)\b[\s,:]*", "", text)
            if found := re.search(r"\s+".join(map(re.escape, start.split())), goal, re.I):
                waived = _WAIVER.fullmatch(text)
                goal = goal.replace(found[0], "," if waived else f"{found[0]}, otherwise {rest}", 1)
                left_out += [start] if waived else []
        elif _WAIVER.fullmatch(text):
            goal = goal.replace(clause, ",", 1)
            left_out.append(clause)
        else:
            goal = goal.replace(clause, _replacement(clause, text), 1)
    return goal, left_out


def _replacement(clause: str, answer: str) -> str:
    is_value = len(answer.split()) <= 3 or bool(re.search(r"[-+*/]", answer) and "=" not in answer)
    if BLANK in clause and is_value and BLANK not in answer:
        return clause.replace(BLANK, answer, 1)
    classes = [name.strip(" .\"'“”") for name in re.split(r",? (?:or|and) |[,/\n]", answer) if name.strip()]
    if names_no_classes(clause) and len(classes) > 1 and not set(stems(clause)[:1]) & set(stems(answer)[:1]):
        quoted = [f'"{name}"' for name in classes]
        return f"{clause} into {listed(quoted, 'or')}"
    if _URL.fullmatch(answer):
        return f"{re.sub(r' (to|from|at) (?!.* (to|from|at) ).*$', lambda found: ' ' + found[1], clause)} {answer}"
    return answer


def _reworded(clause: str, plans: Sequence[PartialPlan]) -> Iterator[tuple[str, str]]:
    """Yields a question and a rewording of the clause, where fixing a typo or a plural makes it readable."""
    known = _vocabulary()
    for token in [token for token in tokenise(clause) if token.kind == "word" and token.key not in known][:MAX_OFFERS]:
        guesses = [(f'Did you mean "{word}"', word) for word in get_close_matches(token.key, known, 1, 0.85)]
        if singular(token.key) != token.key:
            guesses.append((f'Does "{token.text}" mean every row', "rows"))
        for question, word in guesses:
            text = clause[: token.start] + word + clause[token.end :]
            if not search(text, list(plans)).unread:
                yield question, text


@cache
def _vocabulary() -> list[str]:
    return sorted(set().union(*(_words(compiled(wording)) for wording in WORDINGS)) | RESERVED)


def about(clause: str, goal: str, plan: PartialPlan, empty_plans: Sequence[PartialPlan]) -> Question:
    id = f"clause_{digest(clause)[:8]}"
    columns = [term.name for term in (plan.table.columns if plan.table else plan.values)]
    if BLANK in clause:
        wants_name = re.search(rf"(where|by|per|the|Rename) {BLANK}", clause[: clause.index(BLANK) + 1])
        text = f"What goes in the first blank of “{clause}”?"
        return Question(id=id, text=text, choices=[*(columns if wants_name else []), LEAVE_OUT])
    if _lacks_address(clause):
        text = f"Which web address is “{clause}” to call? Give its URL, or say it again with the URL in it."
        return Question(id=id, text=text, choices=[LEAVE_OUT])
    if _THINKS.search(clause) and says(GoalReader(tokenise(goal), plan), f"{NO_MODEL}|{KEYWORDS}"):
        text = f"What is the rule for “{clause}”? Your goal rules a model out, so I need one such as the first choice."
        return Question(
            id=id, text=text, choices=[f'If {BLANK} contains "{BLANK}" say "{BLANK}", otherwise "{BLANK}"', LEAVE_OUT]
        )
    if names_no_classes(clause):
        text = f"What are the choices for “{clause}”? Name two or more, and a model will pick one for each text."
        return Question(id=id, text=text, choices=[*USUAL_CLASSES, LEAVE_OUT])
    for question, reworded in _reworded(clause, [plan, *empty_plans]):
        text = f"{question} in “{clause}”? If not, say it another way."
        return Question(id=id, text=text, choices=[reworded, LEAVE_OUT])
    text = f"I did not understand “{clause}”. Say it another way, or pick the nearest."
    if _is_vague(clause):
        text = f"Where is the line in “{clause}”? Say it again with the column and the number."
    choices = offers(clause, plan)
    if re.search(r"\w+est first", goal.replace(clause, "")):  # A sort with two directions would not be understood.
        choices = [choice.removesuffix(", highest first") for choice in choices]
    return Question(id=id, text=text, choices=[*choices, LEAVE_OUT])


def needs_question(clause: str) -> bool:
    """Checks whether a clause needs a question that no example could answer."""
    return BLANK in clause or _lacks_address(clause) or _is_vague(clause) or names_no_classes(clause)


def _lacks_address(clause: str) -> bool:
    return bool(_CALLS.search(clause)) and not _URL.search(clause)


def _is_vague(clause: str) -> bool:
    return bool(_VAGUE.search(clause)) and not re.search(r"\d", clause)


def _words(run: WordingParts) -> set[str]:
    words = {part for part in run if isinstance(part, str)}
    return words.union(*(_words(option) for part in run if isinstance(part, list) for option in part))


def _similarity(keys: set[str], operation: Operation) -> int:
    own = {token.key for token in tokenise(operation.offer)} - FILLERS
    wording = set().union(*(_words(compiled(wording)) for wording in operation.wordings))
    return 3 * len(keys & own) + len((keys & wording) - RESERVED - FILLERS)


def offers(clause: str, plan: PartialPlan) -> list[str]:
    """Suggests the operations most like a clause, with a column that it names filled in."""
    keys = {token.key for token in tokenise(clause) if token.kind == "word"}
    table = plan.table
    usable = [op for op in OPERATIONS if op.offer and (table or "rows" not in op.scope)]
    usable.sort(key=lambda op: (-_similarity(keys, op), bool(table) != ("rows" in op.scope)))
    named = [term.name for key in sorted(keys) for term in closest(key, table.columns if table else ())]
    blank = re.compile(rf"(?<=where ){BLANK}|(?<=by ){BLANK}|(?<=the ){BLANK}")
    filled = [blank.sub(lambda _: named[0], op.offer, 1) if named else op.offer for op in usable]
    return list(dict.fromkeys(filled))[:MAX_OFFERS]


def out_of_reach(goal: str, unread: Sequence[str], has_example: bool) -> str | None:
    """Says why no workflow can meet the goal. A goal that is only unreadable gets a question instead."""
    if not any(token.kind in ("word", "url") for token in tokenise(goal)):
        return "There is no goal yet. Say what goes in and what should come out."
    if act := next((clause for clause in unread if _PHYSICAL.search(clause)), None):
        return f"“{act}” takes a person's hands. A workflow can only work on data and call web services."
    if unread and not has_example and _AIMLESS.search(goal):
        return "That names nothing concrete to do. Say what goes in and what should come out."
    return None
