"""Calls a tool of an MCP server."""

from functools import partial

from builder.engine.context import StepContext
from builder.engine.errors import StepError, in_field
from builder.engine.language.expressions import evaluate
from builder.engine.language.values import need_object
from builder.engine.result import Result
from builder.engine.steps.connector_call import call_connector
from builder.llm.parsing import schema_errors, validator
from contract.workflow.connector_steps import McpStep
from contract.workflow.examples import Call


def run(step: McpStep, context: StepContext) -> Result:
    from builder.engine.connectors import mcp_client

    with in_field("arguments"):
        arguments = need_object(evaluate(step.arguments, context.scope))
        tool = context.services.connections.tool(step.connection, step.tool)
        if tool and (problems := list(schema_errors(validator(tool.parameters), arguments))):
            raise StepError("wrong_type", f"The arguments do not fit the tool {step.tool}: {'; '.join(problems)}")
    call = Call(method="MCP", path=f"{step.connection}/{step.tool}", json=arguments)
    seconds = min(step.timeout, context.seconds_left())
    work = partial(mcp_client.call, tool=step.tool, arguments=arguments, seconds=seconds)
    return call_connector(step, context, call, {"text": "", "json": None, "files": []}, work)
