"""Maps the nodes of one level in the order in which they run, and joins their steps."""

from collections.abc import Callable
from dataclasses import replace

from pydantic import ValidationError

from builder.dify.importing import assigning, containers, data, models, requests, searching, starts, steering
from builder.dify.importing.draft import Draft, Mapped
from builder.dify.importing.graph import CONTAINERS, Before, Level
from builder.dify.importing.placeholders import placeholder, unknown_reason
from builder.dify.importing.reader import Reader
from builder.dify.importing.report import CannotRun
from builder.dify.importing.shape import Failing, Node
from builder.dify.importing.values import Source, member, type_name, typed
from builder.dify.vocabulary import FAIL_BRANCH
from builder.files.yaml_reader import Place, spell
from contract import limits
from contract.errors import BadInput
from contract.shape import JsonObject
from contract.validation_text import requirement
from contract.workflow import base
from contract.workflow.model import Workflow
from contract.workflow.settings import setting_faults
from contract.workflow.steps import BodyStep, Step

ERROR_TYPES = {  # what is wrong with a code step's outputs is said of `main`
    "code": "('OutputValidationError' if {error} is startswith('main ') else 'CodeExecutionError')",
    "http-request": "'HTTPResponseCodeError'",
    "llm": "'InvokeError'",
}


def _body(reader: Reader, gives: dict[str, Source]) -> tuple[list[Step], Before]:
    draft = reader.draft
    if len(draft.inside) >= limits.BODY_NESTING:
        raise CannotRun(f"Loops are nested more than {limits.BODY_NESTING} deep, which is the limit.")
    draft.inside[reader.node.id] = gives
    level = draft.layout.level(reader.node.id, reader.before)
    return steps_of(draft, level), level.end


ENTRIES: dict[str, Callable[[Reader], Mapped]] = {
    "start": starts.start,
    "trigger-webhook": starts.webhook,
    "trigger-schedule": starts.schedule,
    "iteration-start": lambda _: Mapped([]),
    "loop-start": lambda _: Mapped([]),
}
MAPPINGS: dict[str, Callable[[Reader], Mapped]] = {
    "end": steering.end,
    "answer": steering.answer,
    "if-else": steering.if_else,
    "variable-aggregator": steering.aggregator,
    "variable-assigner": steering.aggregator,
    "assigner": assigning.assigner,
    "code": data.code,
    "template-transform": data.template,
    "list-operator": data.list_operator,
    "document-extractor": data.document_extractor,
    "http-request": requests.request,
    "llm": models.llm,
    "question-classifier": models.classifier,
    "parameter-extractor": models.extractor,
    "agent": models.agent,
    "knowledge-retrieval": searching.retrieval,
    "iteration": lambda reader: containers.iteration(reader, _body),
    "loop": lambda reader: containers.loop(reader, _body),
    "loop-end": containers.loop_end,
}


def enter(draft: Draft, level: Level) -> None:
    """The nodes where the level begins. They have no step, and what is wrong with one stops the import."""
    for node in level.order:
        if node.type in ENTRIES and not level.incoming[node.id] and node.id not in draft.mapped:
            draft.ids[node.id] = "inputs"
            try:
                draft.mapped[node.id] = ENTRIES[node.type](Reader(draft, node, level.before[node.id]))
            except ValidationError as error:
                place, cause = _cause(draft, node, error)
                raise BadInput(draft.report.placed(place, cause)) from None


def steps_of(draft: Draft, level: Level) -> list[Step]:
    enter(draft, level)
    steps: list[Step] = []
    beginning: list[str] = []  # the step that stands for the start, once a join needs one
    for node in level.order:
        if node.id in draft.mapped:
            continue
        draft.ids[node.id] = draft.words.for_step(node.title, node.type, node.setting("tool_name"))
        draft.mapped[node.id] = mapped = _mapped(draft, node, level.before[node.id])
        ways = level.incoming[node.id]
        after = [_edge(draft, source, handle) for source, handle in ways if draft.mapped[source].steps]
        if after and len(after) < len(ways):  # the way from the start is always taken, even if the others are not
            if not beginning:
                beginning.append(draft.words.new("start"))
                steps.insert(0, steering.nothing(beginning[0]))
            after = [*beginning, *after]
        for step in mapped.steps:
            title = {"title": node.title} if step.id == draft.ids[node.id] else {}
            steps.append(step.model_copy(update={"after": after, **title}))
            after = [step.id]
    return steps


def _edge(draft: Draft, source: str, handle: str) -> str:
    mapped = draft.mapped[source]
    if handle == FAIL_BRANCH:
        return f"{draft.ids[source]}.{base.FAILED}"
    way = mapped.ways.get(handle, handle)
    return f"{mapped.steps[-1].id}.{way}" if way else mapped.steps[-1].id


def _mapped(draft: Draft, node: Node, before: Before) -> Mapped:
    known = set(draft.mapped) if node.type in CONTAINERS else None
    try:
        if node.type not in MAPPINGS:
            raise CannotRun(unknown_reason(node))
        reader = Reader(draft, node, before)
        mapped = _with_failure_rules(reader, MAPPINGS[node.type](reader))
        declared = Workflow.model_construct(variables=draft.variables)
        if fault := next((fault for step in mapped.steps for fault in setting_faults(step, declared)), None):
            raise CannotRun(fault.message)
        return mapped
    except CannotRun as error:
        reason = str(error)
    except ValidationError as error:
        place, cause = _cause(draft, node, error)
        reason = f"Its settings cannot be used, at {spell(place)}: {cause}"
    finally:
        draft.inside.pop(node.id, None)
    if known is not None:  # the body is lost with its container, so it is kept as notes
        draft.mapped = {id: mapped for id, mapped in draft.mapped.items() if id in known}
    reader = Reader(draft, node, before)
    return _with_failure_rules(reader, placeholder(reader, reason), stands_in=True)


def _cause(draft: Draft, node: Node, error: ValidationError) -> tuple[Place, str]:
    first = error.errors()[0]
    return (*draft.layout.places[node.id], "data", *first["loc"]), f"this {requirement(first)}."


def _with_failure_rules(reader: Reader, mapped: Mapped, stands_in: bool = False) -> Mapped:
    """A placeholder's retries and defaults stay in its settings: with a default, it would seem to have worked."""
    strategy = reader.node.setting("error_strategy")
    changes: dict[str, object] = {"on_error": "branch"} if strategy == FAIL_BRANCH else {}
    main = next(step for step in mapped.steps if step.id == reader.id)
    if not stands_in:
        settings = reader.settings(Failing)
        retries = settings.retry_config
        if retries.retry_enabled and retries.max_retries >= 1 and not isinstance(main, BodyStep):
            attempts = min(int(retries.max_retries) + 1, limits.ATTEMPTS)
            changes["retry"] = base.Retry(attempts=attempts, delay=retries.retry_interval / 1000, backoff=1)
            if main.writes():
                reader.remark("It is sent again only if it surely did not arrive, unless you mark it `idempotent`.")
        if strategy == "default-value":
            ours = {member(reader.id, name): name for name in main.output_names()}
            default: JsonObject = {
                ours[source.expression]: typed(each.value, type_name(each.type))
                for each in settings.default_value
                if (source := mapped.gives.get(each.key)) and source.expression in ours
            }
            changes["on_error"] = base.Fallback(default=default)
            mapped.gives = {name: replace(source, nullable=True) for name, source in mapped.gives.items()}
    if "on_error" in changes:
        error = member(reader.id, "error")
        kind = ERROR_TYPES.get(reader.node.type, "'NodeError'").format(error=error)
        mapped.gives["error_message"] = Source(error, "string", blank_is_missing=True)
        mapped.gives["error_type"] = Source(f"{kind} if {error} else none", "string", blank_is_missing=True)
    mapped.steps = [step.model_copy(update=changes) if step is main else step for step in mapped.steps]
    return mapped
