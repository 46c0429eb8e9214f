"""Runs a body for each item of a list, in parallel where that is safe, and collects the results."""

from builder.engine.context import StepContext
from builder.engine.errors import StepError, Suspended, in_field
from builder.engine.language.expressions import evaluate
from builder.engine.language.values import need_list
from builder.engine.result import Result
from builder.engine.threads import in_order, step_threads
from builder.files.sizes import estimate_size, too_large
from contract.limits import VALUE_BYTES
from contract.shape import Json, JsonObject, replace
from contract.workflow.steps import ForEachStep


def run(step: ForEachStep, context: StepContext) -> Result:
    with in_field("items"):
        items = need_list(evaluate(step.items, context.scope))
    concurrency = min(len(items), context.concurrency if context.node.is_slow and not context.node.is_sequential else 1)
    in_parallel = concurrency > 1
    errors: dict[int, str] = {}
    left_out = context.new_items.begin_iterations(context, step, items)
    collected = 0

    def result_of(index: int) -> Json:
        nonlocal collected
        if index in left_out:
            return None
        try:
            scope = context.run_body(index, {step.id: {"item": items[index], "index": index}}, in_parallel=in_parallel)
            with in_field("collect"):
                result = evaluate(step.collect, scope)
            context.new_items.end_iteration(context, step, index, scope, result)
            size = estimate_size([result], VALUE_BYTES)
            collected += size
            if collected > VALUE_BYTES:  # this fails the whole step, whatever `on_item_error` says
                raise too_large(VALUE_BYTES)
            return result
        except StepError as error:
            if step.on_item_error == "stop" and error.fault.own_words():
                raise
            message = f"{error.fault.message} (Item {index + 1} of {len(items)}.)"
            error.fault = replace(error.fault, message=message)
            if step.on_item_error == "stop":
                raise
            errors[index] = error.fault.describe()
            return None

    waits: list[int] = []

    def result_or_wait(index: int) -> Json:
        try:
            return result_of(index)
        except Suspended:  # the other items continue, so that their waits overlap
            waits.append(index)
            return None

    if not in_parallel:
        return _collect(step, context, [result_of(index) for index in range(len(items))], errors, left_out)
    # Results arrive in order, so the earliest item's failure is the one reported.
    with step_threads(concurrency, context.monitor) as threads:
        results: list[Json] = []
        try:
            for result in in_order(threads, result_or_wait, len(items)):
                results.append(result)
        except StepError:
            # Otherwise an earlier item that is waiting may still fail first.
            if min(waits, default=len(items)) > len(results):
                raise
    if waits:
        raise Suspended
    return _collect(step, context, results, errors, left_out)


def _collect(
    step: ForEachStep, context: StepContext, by_item: list[Json], errors: dict[int, str], left_out: set[int]
) -> Result:
    dropped = left_out.union(errors) if step.on_item_error == "skip" else left_out
    kept = {index: result for index, result in enumerate(by_item) if index not in dropped}
    results = list(kept.values())
    lists = [result for result in results if isinstance(result, list)]
    is_flat = bool(step.flatten and lists and len(lists) + results.count(None) == len(results))
    outputs: JsonObject = {"results": [item for part in lists for item in part] if is_flat else results}
    if step.on_item_error != "stop":
        outputs["errors"] = [errors[index] for index in sorted(errors)]
    return Result(outputs, origin=context.new_items.of_results(context, kept, is_flat))
