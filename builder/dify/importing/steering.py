"""Nodes that steer a run or deliver its result: end, answer, if-else and the variable aggregator."""

from pydantic import Field

from builder.dify.importing.conditions import VariableTest, condition
from builder.dify.importing.draft import Mapped
from builder.dify.importing.graph import Before
from builder.dify.importing.reader import Reader
from builder.dify.importing.shape import Binding, Joiner, Part, Selector, Text
from builder.dify.importing.values import Source, member, spelt, type_name
from builder.dify.importing.words import Words
from contract.shape import Json
from contract.workflow.base import FAILED
from contract.workflow.control_steps import OTHERWISE, AnswerStep, BranchStep, Case, MergeStep, OutputStep
from contract.workflow.data_steps import ComputeStep


class End(Part):
    outputs: list[Binding] = []


class Answer(Part):
    answer: Text = ""


class Alternative(Part):
    case_id: Text = "true"
    logical_operator: Joiner = "and"
    conditions: list[VariableTest] = []


class IfElse(Alternative):
    cases: list[Alternative] | None = None


class Group(Part):
    group_name: Text = ""
    output_type: Text = ""
    variables: list[Selector] = []


class Grouping(Part):
    group_enabled: bool = False
    groups: list[Group] = []


class Aggregator(Group):
    advanced_settings: Grouping = Field(default_factory=Grouping)


def nothing(id: str) -> ComputeStep:
    return ComputeStep(id=id, values={})


def end(reader: Reader) -> Mapped:
    values = reader.bound(reader.settings(End).outputs, for_code=False)
    return Mapped([OutputStep(id=reader.id, values=values, lenient=reader.lenient) if values else nothing(reader.id)])


def answer(reader: Reader) -> Mapped:
    text = reader.text(reader.settings(Answer).answer, "as_markdown")
    step = AnswerStep(id=reader.id, text=text, lenient=reader.lenient)
    return Mapped([step], {"answer": reader.own("answer", "string"), "files": Source("[]", "array[file]")})


def if_else(reader: Reader) -> Mapped:
    settings = reader.settings(IfElse)
    alternatives = [settings] if settings.cases is None else settings.cases
    words, ways, cases = Words((OTHERWISE, FAILED)), {"false": OTHERWISE}, []
    for number, each in enumerate(alternatives, 1):
        is_word = each.case_id.isidentifier() and each.case_id not in ("true", "false")
        name = words.new(each.case_id if is_word else "then" if len(alternatives) == 1 else f"case_{number}")
        ways.setdefault(each.case_id, name)
        cases.append(Case(name=name, when=condition(reader, each.conditions, each.logical_operator)))
    case = member(reader.id, "case")
    gives = {
        "result": Source(f"{case} != '{OTHERWISE}'", "boolean", nullable=False),
        "selected_case_id": Source(f"{spelt({name: id for id, name in ways.items()})}[{case}]", "string"),
    }
    return Mapped([BranchStep(id=reader.id, cases=cases)], gives, ways)


def aggregator(reader: Reader) -> Mapped:
    settings = reader.settings(Aggregator)
    if not (settings.advanced_settings.group_enabled and settings.advanced_settings.groups):
        step, source = _merge(reader, reader.id, settings)
        return Mapped([step], {"output": source})
    mapped = Mapped([])
    for group in settings.advanced_settings.groups:
        step, source = _merge(reader, reader.helper_id(group.group_name.lower()) if mapped.steps else reader.id, group)
        mapped.steps.append(step)
        mapped.gives[f"{group.group_name}.output"] = source
        whole = source.guarded(f"{{'output': {source.expression} }}", "none")
        mapped.gives[group.group_name] = Source(whole, "object", nullable=not source.sure)
    return mapped


def _merge(reader: Reader, id: str, group: Group) -> tuple[MergeStep, Source]:
    sources = [source for selector in group.variables if (source := reader.find(selector))]
    values: list[Json] = [source.template for source in sources]
    before = reader.before
    views = [
        Reader(reader.draft, reader.node, Before(before.upstream, before.taken | route)) for route in before.routes
    ]
    sure = all(any((one := view.find(each)) and one.sure for each in group.variables) for view in views or [reader])
    types = {source.type for source in sources}
    type = types.pop() if len(types) == 1 else "" if sources else type_name(group.output_type)
    nullable = not sources or any(source.nullable for source in sources)
    step = MergeStep(id=id, values=values or [None], lenient=True)
    return step, Source(member(id, "value"), type, nullable, sure)
