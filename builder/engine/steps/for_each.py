from concurrent.futures import ThreadPoolExecutor

from builder.engine.context import Context, Result
from builder.engine.expressions import evaluate
from builder.engine.faults import StepError, in_field
from builder.engine.interruptions import Suspended
from builder.engine.values import need_list
from contract.shape import Json
from contract.workflow.steps import ForEachStep


def run(step: ForEachStep, context: Context) -> Result:
    with in_field("items"):
        items = need_list(evaluate(step.items, context.scope))
    width = min(len(items), context.overlap())
    overlapping = width > 1

    def result_of(index: int) -> Json:
        try:
            scope = context.run_body(index, {step.id: {"item": items[index], "index": index}}, overlapping=overlapping)
            with in_field("collect"):
                return evaluate(step.collect, scope)
        except StepError as error:
            message = f"{error.fault.message} (Item {index + 1} of {len(items)}.)"
            error.fault = error.fault.model_copy(update={"message": message})
            raise

    waits: list[int] = []

    def result_or_wait(index: int) -> Json:
        try:
            return result_of(index)
        except Suspended:  # the other items go on, so that their waits overlap
            waits.append(index)
            return None

    if not overlapping:
        return Result({"results": [result_of(index) for index in range(len(items))]})
    # `map` gives results in order, so the failure reported is the first by place; it then cancels what has not begun.
    with ThreadPoolExecutor(width) as threads:
        results: list[Json] = []
        try:
            for result in threads.map(result_or_wait, range(len(items))):
                results.append(result)
        except StepError:
            if min(waits, default=len(items)) > len(results):  # else an earlier item may yet fail first
                raise
    if waits:
        raise Suspended
    return Result({"results": results})
