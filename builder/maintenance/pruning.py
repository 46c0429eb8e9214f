"""Removes old runs, on request and by the retention policy. docs/operating.md says what is always kept."""

import logging
from datetime import datetime, timedelta

from builder.engine.runs import notification_runs
from builder.monitoring.logs import extra_fields
from builder.periodic import PeriodicThread
from builder.store import audit_log, conversations, preferences, retention
from builder.store.base import now
from builder.store.database import Database
from builder.store.tables import uploads
from contract.errors import NotFound
from contract.wording import count
from contract.workspace import PruneResult, Retention

BATCH = 100
PAUSE_SECONDS = 0.02  # A pause between batches lets other processes take the write lock.
POLL_SECONDS = 60

log = logging.getLogger(__name__)


class Pruner:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._poller = PeriodicThread("pruning", POLL_SECONDS, self.follow_policy)
        self._done_before: datetime | None = None

    def policy(self) -> Retention:
        return self._db.query(preferences.get, Retention)

    def set_policy(self, policy: Retention) -> None:
        with self._db.write() as connection:
            if (before := preferences.get(connection, Retention)) != policy:
                preferences.put(connection, policy)
                audit_log.record(
                    connection, "policy", "retention", f"Changed from {_describe(before)} to {_describe(policy)}"
                )

    def prune(self, days: int, *, dry_run: bool = False) -> PruneResult:
        before = _cutoff(days)
        with self._db.read() as connection:
            runs = retention.count(connection, retention.expired(connection, before, notification_runs.PREFIX))
            upload_ids = retention.expired_uploads(connection)
        if dry_run:
            return PruneResult(before=before, runs=runs, uploads=len(upload_ids))
        runs = self._remove_runs(before, runs)
        with self._db.write() as connection:
            conversations.remove_expired(connection, before)
        for upload_id in upload_ids:
            with self._db.write() as connection:
                uploads.remove(connection, id=upload_id)
        return PruneResult(before=before, runs=runs, uploads=len(upload_ids))

    def missing(self, run_id: str) -> NotFound:
        before = self._db.query(preferences.get, PruneResult).before
        removed = f" Runs that ended before {before:%Y-%m-%d} were removed as old." if before else ""
        return NotFound(f"There is no run {run_id[:80]}.{removed}")

    def start(self) -> None:
        self._poller.start()

    def close(self) -> None:
        self._poller.close()

    def follow_policy(self) -> None:
        """Prune once a day, and again when the policy changes."""
        if (days := self.policy().days) and self._done_before != _cutoff(days):
            pruned = self.prune(days)
            self._done_before = pruned.before
            log.info("Pruned", extra=extra_fields(runs=pruned.runs, uploads=pruned.uploads))

    def _remove_runs(self, before: datetime, expected: int) -> int:
        """The audit entry commits with the first batch, so a crash cannot leave a removal unrecorded."""
        removed, last = 0, None
        while not self._poller.closed.is_set():
            with self._db.read() as connection:
                expired = retention.expired(connection, before, notification_runs.PREFIX)
                batch = retention.next_batch(connection, expired, last, BATCH)
            if not batch:
                break
            with self._db.write() as connection:
                gone = retention.remove(connection, expired, batch)
                if gone and not removed:
                    text = f"Removing {count(expected, 'run')} that ended before {before:%Y-%m-%d}"
                    audit_log.record(connection, "retention", "runs", text)
                    earlier = preferences.get(connection, PruneResult).before
                    preferences.put(connection, PruneResult(before=max(before, earlier or before)))
            removed, last = removed + gone, batch[-1]
            self._poller.closed.wait(PAUSE_SECONDS)
        return removed


def _cutoff(days: int) -> datetime:
    """Round down to midnight in UTC, so that a day's runs go together and the audit log gets one entry a day."""
    return (now() - timedelta(days=days)).replace(hour=0, minute=0, second=0, microsecond=0)


def _describe(policy: Retention) -> str:
    return count(policy.days, "day") if policy.days else "for ever"
