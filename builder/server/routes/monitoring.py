"""Serves health and readiness checks and Prometheus metrics."""

from collections.abc import Iterator
from dataclasses import dataclass
from hmac import compare_digest
from time import perf_counter

from flask import Blueprint, Response, g, jsonify, request
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from builder.app import App
from builder.monitoring.metrics import record_request, registry
from builder.server.helpers import app, web
from builder.server.security import credential
from builder.store import backlog, readiness
from builder.store.base import digest, now
from contract.errors import Unavailable
from contract.runs import LIVE

routes = Blueprint("monitoring", __name__)


@routes.get("/healthz", role="anyone")
def health() -> Response:
    return jsonify(ok=True)


@routes.get("/readyz", role="anyone")
def ready() -> Response:
    """This route is public, so the cause of a failure, which names the database, goes only to the log."""
    if app().draining.is_set():
        raise Unavailable("Sayflow is stopping.")
    readiness.check(app().db)
    return jsonify(ok=True)


@routes.get("/metrics", role="own_credential")
def metrics() -> Response:
    given, token = credential(), app().settings.metrics_token
    if not ((token and compare_digest(digest(given), digest(token))) or web().auth.user(given)):
        hint = "Send SAYFLOW_METRICS_TOKEN, or any user's token, as `Authorization: Bearer TOKEN`."
        raise Unauthorized(hint, www_authenticate=WWWAuthenticate("bearer"))
    text = generate_latest(registry) + generate_latest(BacklogCollector(app()))
    return Response(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)


def start_timer() -> None:
    g.started_at = perf_counter()


def record_metrics(response: Response) -> Response:
    rule = request.url_rule
    if not (rule and rule.websocket and response.status_code == 200):  # a closed socket is not a request
        method, route = (request.method, rule.rule) if rule else ("other", "other")
        record_request(method, route, response.status_code, perf_counter() - g.started_at)
    return response


@dataclass(frozen=True)
class BacklogCollector:
    """Reads the database at each scrape, so that every process reports the same figures."""

    sayflow: App

    def collect(self) -> Iterator[Gauge]:
        try:
            with self.sayflow.db.read() as connection:
                unfinished = {status: backlog.count(connection, status) for status in LIVE}
                oldest, turns = backlog.oldest_unclaimed(connection), backlog.pending_turns(connection)
        except Unavailable:
            unfinished = {}
        yield Gauge("sayflow_database_up", "Whether the database answered.", bool(unfinished))
        if not unfinished:
            return
        by_status = Gauge("sayflow_unfinished_runs", "Real runs that are not over.", labels=["status"])
        for status, runs in unfinished.items():
            by_status.add_metric([status], runs)
        yield by_status
        age = (now() - oldest).total_seconds() if oldest else 0
        yield Gauge("sayflow_queue_depth", "Runs under way or about to be.", unfinished["running"])
        yield Gauge("sayflow_queue_limit", "The depth at which runs are refused.", self.sayflow.settings.queue_limit)
        yield Gauge("sayflow_queue_age_seconds", "The age of the oldest run that nobody has begun.", age)
        yield Gauge("sayflow_held_runs", "Runs held on a write of unknown outcome.", unfinished["needs_reconciliation"])
        yield Gauge("sayflow_pending_turns", "Turns that were accepted and are not over.", turns)
