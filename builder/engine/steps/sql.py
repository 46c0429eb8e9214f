"""Runs a SQL statement through a connection."""

from builder.engine.connectors import database, sql_parameters
from builder.engine.context import StepContext
from builder.engine.errors import in_field
from builder.engine.language.expressions import evaluate
from builder.engine.language.values import need_object
from builder.engine.result import Result
from builder.engine.steps.connector_call import call_connector
from contract.shape import JsonObject
from contract.workflow.connector_steps import SqlStep
from contract.workflow.examples import Call


def run(step: SqlStep, context: StepContext) -> Result:
    with in_field("parameters"):
        values = need_object(evaluate(step.parameters, context.scope))
    sql_parameters.check_parameters(step.statement, values)  # a missing parameter fails a simulated step too
    call = Call(method="SQL", path=step.connection, json={"statement": step.statement, "parameters": values})
    own, seconds = context.services.connections.own_database, min(step.timeout, context.seconds_left())
    blank: JsonObject = {"rows": [], "count": 0}
    return call_connector(step, context, call, blank, lambda db: database.execute(db, own, step, values, seconds))
