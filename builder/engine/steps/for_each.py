from concurrent.futures import ThreadPoolExecutor

from builder.engine.context import Context, Result
from builder.engine.expressions import evaluate
from builder.engine.faults import StepError, in_field
from builder.engine.values import need_list
from contract import limits
from contract.shape import Json
from contract.workflow.steps import ForEachStep


def run(step: ForEachStep, context: Context) -> Result:
    with in_field("items"):
        items = need_list(evaluate(step.items, context.scope))
    overlapping = len(items) > 1 and context.may_overlap()

    def result_of(index: int) -> Json:
        try:
            scope = context.run_body(index, {step.id: {"item": items[index], "index": index}}, overlapping=overlapping)
            with in_field("collect"):
                return evaluate(step.collect, scope)
        except StepError as error:
            message = f"{error.fault.message} (Item {index + 1} of {len(items)}.)"
            error.fault = error.fault.model_copy(update={"message": message})
            raise

    if not overlapping:
        return Result({"results": [result_of(index) for index in range(len(items))]})
    # `map` gives results in order, so the failure reported is the first by place; it then cancels what has not begun.
    with ThreadPoolExecutor(limits.PARALLEL_ITEMS) as threads:
        return Result({"results": list(threads.map(result_of, range(len(items))))})
