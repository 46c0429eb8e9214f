"""The registry of step kinds. Each has a module here with a function `run`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from builder.engine.context import Context, Result
from builder.engine.language.expressions import Scope
from builder.engine.steps import (
    agent,
    answer,
    approval,
    branch,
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


@dataclass(frozen=True)
class Kind:
    run: Callable[[Any, Context], Result]
    slow: bool = False  # viewers are told when it begins
    nests: bool = False  # its writes are made by steps within it, which record their own intents
    changes: Literal["variables", "outputs", "answer"] | None = None  # the part of the run that its outputs go into


def pure(run: Callable[[Any, Scope], JsonObject]) -> Callable[[Any, Context], Result]:
    """For a step that needs only values, and has one way out."""
    return lambda step, context: Result(run(step, context.scope))


KINDS = {
    "compute": Kind(pure(compute.run)),
    "template": Kind(template.run),
    "parse": Kind(pure(parse.run)),
    "document_text": Kind(pure(document_text.run), slow=True),
    "format": Kind(pure(format.run)),
    "table": Kind(table.run),
    "extract_pattern": Kind(pure(extract_pattern.run)),
    "code": Kind(code.run, slow=True),
    "branch": Kind(branch.run),
    "merge": Kind(pure(merge.run)),
    "for_each": Kind(for_each.run, slow=True),
    "loop": Kind(loop.run, slow=True),
    "variables": Kind(pure(variables.run), changes="variables"),
    "output": Kind(pure(output.run), changes="outputs"),
    "answer": Kind(pure(answer.run), changes="answer"),
    "fail": Kind(fail.run),
    "placeholder": Kind(placeholder.run),
    "wait": Kind(wait.run),
    "approval": Kind(approval.run),
    "skill": Kind(skill.run, slow=True, nests=True),
    "llm": Kind(llm.run, slow=True),
    "classify": Kind(classify.run, slow=True),
    "extract_fields": Kind(extract_fields.run, slow=True),
    "agent": Kind(agent.run, slow=True, nests=True),
    "knowledge_search": Kind(knowledge_search.run, slow=True),
    "http": Kind(http.run, slow=True),
    "email": Kind(email.run, slow=True),
    "sql": Kind(sql.run, slow=True),
    "mcp": Kind(mcp.run, slow=True),
}
