"""Defines operations on a knowledge base. The resource card later binds the goal's name for it to a real base."""

import re
from collections.abc import Iterator

from builder.planner.offline.context import open_input
from builder.planner.offline.grammar import GoalReader, SlotMatch, scanner
from builder.planner.offline.operations.model_slots import is_readable
from builder.planner.offline.operations.registry import Readings, operation
from builder.planner.offline.partial_plan import INPUTS, PartialPlan, Term
from builder.planner.offline.terms import RESERVED
from builder.planner.offline.words import FILLERS, SEPARATORS, name_match
from contract.workflow.base import Fallback
from contract.workflow.connector_steps import BASE_NAME, KnowledgeSearchStep
from contract.workflow.data_steps import ComputeStep
from contract.workflow.model_steps import LlmStep

LIBRARIES = (
    "knowledge base|handbook|handbooks|manual|manuals|docs|documentation|documents|wiki|faq|faqs|policy|policies"
    "|guide|guides|guidelines|pdfs|contracts|help (center|centre|articles)"
)
ASKERS = "staff|employee|employees|customer|customers|user|users|hr|support"
FROM = "from|using|with|based on|about|on|by searching|out of"
CITED = "[,] [and] (with|citing|cite|give|giving|show|showing) [its|their] (citations|sources|source|references)"
PROMPT = (
    "Answer the question from the passages alone. After each claim, cite its passage by number, as [1]. "
    "If the passages do not hold the answer, say so."
)
NO_ANSWER = "No model answered, so here are the passages that match the question."


@scanner("library")
def _library(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """Matches `the knowledge base NAME`, or a set of documents such as `the staff handbook`."""
    tokens = reader.tokens

    def is_name(place: int) -> bool:
        plain = place < len(tokens) and tokens[place].key not in FILLERS | SEPARATORS | RESERVED
        return plain and bool(re.fullmatch(BASE_NAME, tokens[place].text))

    if tokens[at].key in FILLERS:
        return
    for end, _ in reader.match("knowledge base [called|named]", at):
        if is_name(end) and tokens[end].key not in ("called", "named"):
            yield end + 1, tokens[end].text
    for start in (at, at + 1) if is_name(at) else (at,):
        for end, _ in reader.match(LIBRARIES, start):
            if tokens[start].key not in FILLERS and re.fullmatch(
                BASE_NAME, name := reader.said(at, end).replace(" ", "-")
            ):
                yield end, name.lower()


@scanner("asked")
def _asked(reader: GoalReader, at: int) -> Iterator[SlotMatch]:
    """This is a slot, because a word that appears in a wording can no longer name a table's rows."""
    yield from ((end, True) for end, _ in reader.match(f"[any|each] [{ASKERS}] (question|questions)", at))


def _questions(plan: PartialPlan) -> list[Term]:
    """Returns the inputs that may hold the question: one that is named so, or else any text."""
    if plan.context.open:
        return list(filter(None, [open_input("question").typed("text")]))
    texts = [t for t in plan.values if t.expression.startswith(INPUTS) and t.type == "text" and is_readable(t)]
    return [term for term in texts if name_match("question", term.name) or name_match("query", term.name)] or texts


def _searched(plan: PartialPlan, library: str, question: Term) -> tuple[PartialPlan, Term, Term]:
    id = plan.new_id("search")
    step = KnowledgeSearchStep(id=id, title="Search the documents", base=library, query=str(question.value))
    sources = Term("sources", f"{id}.sources", "list", aliases=("citations",))
    return plan.then(step, question), Term("passages", f"{id}.passages", "list"), sources


@operation(
    "values",
    f"answer {{_asked}} ({FROM}) {{library}} [{CITED}]",
    f"(use|search) {{library}} to answer {{_asked}} [{CITED}]",
    offer="answer questions from my handbook",
)
def answer_from(plan: PartialPlan, library: str) -> Readings:
    for question in _questions(plan):
        found, passages, sources = _searched(plan, library, question)
        text, write, reply = f"{found.tail[0]}.text", found.new_id("write answer"), found.new_id("reply")
        asking = LlmStep(
            id=write,
            title="Answer the question, with citations",
            prompt=PROMPT,
            attachments={"question": question.value, "passages": f"{{{{ {text} }}}}"},
            on_error=Fallback(default={}),
        )
        otherwise = f"{NO_ANSWER} ({{{{ {write}.error }}}})\n\n{{{{ {text} }}}}"
        either = f"{{% if {write}.succeeded %}}{{{{ {write}.text }}}}{{% else %}}{otherwise}{{% endif %}}"
        choosing = ComputeStep(id=reply, title="With no model, give the passages instead", values={"answer": either})
        answer = Term("answer", f"{reply}.answer", "text", aliases=("reply",), by_model=True)
        yield found.then(asking).then(choosing).giving(answer).giving(sources).giving(passages)


@operation("values", "search {library} [for [answer to] (question|query)]", "look [it|question] up in {library}")
def search_in(plan: PartialPlan, library: str) -> Readings:
    for question in _questions(plan):
        found, passages, sources = _searched(plan, library, question)
        yield found.giving(sources).giving(passages)
