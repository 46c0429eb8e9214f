"""Counts this process's work for Prometheus. Labels take only values that are fixed in the code."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, disable_created_metrics

from builder.monitoring.logs import bind, extra_fields
from contract.errors import Stopped
from contract.runs import Run

SECONDS = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600, 3600)

log = logging.getLogger(__name__)

disable_created_metrics()  # type: ignore[no-untyped-call]
registry = CollectorRegistry()
ProcessCollector(registry=registry)


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(f"sayflow_{name}", meaning, labels, registry=registry)


def _seconds(name: str, meaning: str, *labels: str) -> Histogram:
    return Histogram(f"sayflow_{name}_seconds", meaning, labels, registry=registry, buckets=SECONDS)


_requests = _counter("requests", "HTTP requests answered.", "method", "route", "status")
_request_seconds = _seconds("request", "From a request to the start of its answer.", "route")
_runs = _counter("runs", "Real runs driven to an end or a rest.", "status")
_run_seconds = _seconds("run", "From a real run's start to its end, with its waits.")
_turn_seconds = _seconds("turn", "Turns of building sessions.", "outcome")
_model_seconds = _seconds("model_call", "Tries at asking a model.", "outcome")
_tokens = _counter("model_tokens", "Tokens, as the model counted them.", "direction")
open_sockets = Gauge("sayflow_open_sockets", "WebSockets that are open.", registry=registry)


def record_request(method: str, route: str, status: int, seconds: float) -> None:
    """`route` is the URL pattern, because the path itself may be a secret."""
    _requests.labels(method, route, status).inc()
    _request_seconds.labels(route).observe(seconds)
    log.info(
        "Request answered", extra=extra_fields(method=method, route=route, status=status, seconds=round(seconds, 4))
    )


def record_run(run: Run) -> Run:
    _runs.labels(run.status).inc()
    if run.finished_at:
        _run_seconds.observe((run.finished_at - run.started_at).total_seconds())
    fields = extra_fields(workflow=run.workflow_id, status=run.status, fault=run.fault and run.fault.code)
    log.info("Run ended" if run.finished_at else "Run rests", extra=fields)
    return run


def record_tokens(input_tokens: int, output_tokens: int) -> None:
    _tokens.labels("input").inc(max(0, input_tokens))
    _tokens.labels("output").inc(max(0, output_tokens))


@contextmanager
def time_turn(session_id: str, number: int) -> Iterator[None]:
    with bind(session=session_id, turn=number), _timed(_turn_seconds, "Turn ended"):
        yield


@contextmanager
def time_model_call() -> Iterator[None]:
    with _timed(_model_seconds, "Model call ended"):
        yield


@contextmanager
def _timed(histogram: Histogram, message: str) -> Iterator[None]:
    began, outcome = perf_counter(), "failed"
    try:
        yield
        outcome = "done"
    except Stopped:
        outcome = "stopped"
        raise
    finally:
        histogram.labels(outcome).observe(seconds := perf_counter() - began)
        log.info(message, extra=extra_fields(outcome=outcome, seconds=round(seconds, 4)))
