"""Maps each kind of step to its implementation."""

from collections.abc import Callable
from typing import Any

from builder.engine.context import StepContext, StepType
from builder.engine.language.expressions import Scope
from builder.engine.result import Result
from builder.engine.steps import (
    agent,
    answer,
    approval,
    branch,
    chart,
    classify,
    code,
    compute,
    document_text,
    email,
    extract_fields,
    extract_pattern,
    fail,
    for_each,
    format,
    http,
    knowledge_search,
    llm,
    loop,
    mcp,
    media,
    merge,
    output,
    parse,
    placeholder,
    skill,
    sql,
    table,
    template,
    variables,
    wait,
)
from contract.shape import JsonObject


def pure(run: Callable[[Any, Scope], JsonObject]) -> Callable[[Any, StepContext], Result]:
    """Adapts a step that reads only its scope and has a single outgoing edge."""
    return lambda step, context: Result(run(step, context.scope))


KINDS = {
    "compute": StepType(pure(compute.run)),
    "template": StepType(template.run),
    "parse": StepType(pure(parse.run)),
    "document_text": StepType(pure(document_text.run), slow=True),
    "format": StepType(pure(format.run)),
    "chart": StepType(pure(chart.run), slow=True),
    "table": StepType(table.run),
    "extract_pattern": StepType(pure(extract_pattern.run)),
    "code": StepType(code.run, slow=True),
    "branch": StepType(branch.run),
    "merge": StepType(pure(merge.run)),
    "for_each": StepType(for_each.run, slow=True),
    "loop": StepType(loop.run, slow=True),
    "variables": StepType(pure(variables.run), changes="variables"),
    "output": StepType(pure(output.run), changes="outputs"),
    "answer": StepType(pure(answer.run), changes="answer"),
    "fail": StepType(fail.run),
    "placeholder": StepType(placeholder.run),
    "wait": StepType(wait.run),
    "approval": StepType(approval.run),
    "skill": StepType(skill.run, slow=True, nests=True),
    "llm": StepType(llm.run, slow=True),
    "classify": StepType(classify.run, slow=True),
    "extract_fields": StepType(extract_fields.run, slow=True),
    "agent": StepType(agent.run, slow=True, nests=True),
    "transcribe": StepType(media.transcribe, slow=True),
    "speech": StepType(media.speech, slow=True),
    "picture": StepType(media.picture, slow=True),
    "knowledge_search": StepType(knowledge_search.run, slow=True),
    "http": StepType(http.run, slow=True),
    "email": StepType(email.run, slow=True),
    "sql": StepType(sql.run, slow=True),
    "mcp": StepType(mcp.run, slow=True),
}
