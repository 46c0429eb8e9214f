"""Classifies a message that is not a question as an answer, a change, a new goal or a cancellation."""

import re
from collections.abc import Callable
from typing import TypeAlias

from builder.planner.offline import clarification
from builder.planner.offline.plan_builder import BuildResult
from builder.planner.offline.words import stems, tokenise
from contract.planning import Answer, Brief, IntentKind, Question
from contract.shape import replace

Reading: TypeAlias = tuple[IntentKind, str]
"""The message's kind, and the words that count if they are not the whole message."""

_GIVES_UP = (
    r"never ?mind|nvm|forget|cancel|scrap|scratch|skip|abort|stop|start (over|again)|(it )?does ?n[o']?t matter"
    r"|do ?n[o']?t (bother|worry)|i('ve| have)? changed my mind|(leave|drop|ignore)(?= (it|that|this)\b)"
)
_OBJECT = r"( about)?( (it|that|this|all|everything|the (question|change|goal)))*( as it (is|was))?"
_FILLER = r"\W*((oh|ok|okay|no|nah|hm+|well|actually|sorry|please|just|then|thanks|thank you|for now)\b\W*)*"
_CANCELS = re.compile(rf"{_FILLER}(({_GIVES_UP}){_OBJECT}\b{_FILLER})+|no,? thank(s| you)\W*", re.I)
_REPLACES = re.compile(rf"{_FILLER}(({_GIVES_UP}){_OBJECT}\s*[,.;:!–—-]|instead\b)\W*|(actually|no,)\W+", re.I)
_ADDS = re.compile(r"(also|and|then)\b", re.I)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def about_a_goal(text: str, brief: Brief, questions: list[Question], build: Callable[[Brief], BuildResult]) -> Reading:
    """Classifies a message before there is a plan. It is tried as part of the goal, and then as a new goal."""
    question = questions[0] if questions else None
    if question and (choice := _choice(text, question)):
        return "answer", choice
    if _CANCELS.fullmatch(text):
        return ("answer", clarification.LEAVE_OUT) if question and _leaves_a_goal(brief, question) else ("cancel", "")
    if _ADDS.match(text):
        return "change", ""
    request = _request(text)
    alone = build(Brief(goal=request, examples=brief.examples))
    is_a_goal = bool(alone.understood) and not alone.unread
    if is_a_goal and request != text and not (question and _leaves_a_goal(brief, question)):
        return "goal", request
    if question is None:
        return "change", ""
    answered = build(replace(brief, answers=[*brief.answers, Answer(question=question, text=request)]))
    asks_again = any(again.id == question.id for again in answered.questions)
    if is_a_goal and (asks_again or (alone.plan and not answered.plan and not answered.unread)):
        return "goal", request
    return "answer", request


def about_a_workflow(text: str, questions: list[Question], applies: Callable[[str], bool]) -> Reading:
    """Classifies a message about a plan or draft. `applies` says whether a request can be carried out on it."""
    question = questions[0] if questions else None
    if question and (choice := _choice(text, question, loosely=not applies(_request(text)))):
        return "answer", choice
    if _CANCELS.fullmatch(text):
        return "cancel", ""
    request = _request(text)
    takes_any_text = question and not question.id.startswith(clarification.READING)
    if takes_any_text and request == text and not applies(request):
        return "answer", ""
    return "change", request


def _request(text: str) -> str:
    """Removes a lead-in such as "forget that," from the text."""
    lead_in = _REPLACES.match(text)
    return re.sub(r"(?i)\s+instead\W*$", "", text[lead_in.end() if lead_in else 0 :]) or text


def _choice(text: str, question: Question, loosely: bool = True) -> str | None:
    """Finds the choice that the text repeats. A reading may also be picked by its position or its words."""
    choices = question.choices
    if same := [choice for choice in choices if choice.casefold() == text.rstrip(".!").casefold()]:
        return same[0]
    if not (loosely and question.id.startswith(clarification.READING)):
        return None
    words = set(stems(text)) - set(stems("the one in please number option step"))
    for place, (choice, ordinal) in enumerate(zip(choices, _ORDINALS, strict=False), 1):
        if words == set(stems(ordinal)) or text.strip(". ") == str(place):
            return choice
    fitting = [choice for choice in choices if words and words <= set(stems(choice))]
    return fitting[0] if len(fitting) == 1 else None


def _leaves_a_goal(brief: Brief, question: Question) -> bool:
    """Checks whether any goal would remain if the question's clause were left out."""
    rest, _ = clarification.answered(
        brief.goal, [*brief.answers, Answer(question=question, text=clarification.LEAVE_OUT)]
    )
    return clarification.LEAVE_OUT in question.choices and any(token.kind == "word" for token in tokenise(rest))
