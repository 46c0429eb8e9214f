"""Runs published workflows as services: live versions, keys, public links, chats, schedules and notifications."""

from builder.dispatcher import Dispatcher
from builder.engine.engine import Engine
from builder.periodic import PeriodicThread
from builder.publishing.chats import Chats
from builder.publishing.keys import ApiKeys
from builder.publishing.links import PublicLinks, SignedDeliveries
from builder.publishing.live import LiveVersions
from builder.publishing.notifications import Notifications
from builder.publishing.progress import RunProgress
from builder.publishing.schedules import Schedules
from builder.resources.secrets import Secrets
from builder.store import workflows
from builder.store.database import Database
from contract.publishing import Publication

TICK_SECONDS = 1


class Publishing:
    def __init__(self, db: Database, engine: Engine, dispatcher: Dispatcher, secrets: Secrets) -> None:
        self._db = db
        self.live = LiveVersions(db, engine)
        self.chats = Chats(db, engine)
        self.keys = ApiKeys(db)
        self.progress = RunProgress(db, engine)
        self.links = PublicLinks(db, secrets)
        self.deliveries = SignedDeliveries(db, self.live)
        self.notifications = Notifications(db, engine, dispatcher, secrets)
        self.schedules = Schedules(db, self.live, dispatcher, self.notifications)
        self._thread = PeriodicThread("publishing", TICK_SECONDS, self.schedules.fire_due, self.notifications.send_due)

    def get(self, workflow_id: str) -> Publication:
        self._db.query(workflows.head, workflow_id)
        return Publication(
            keys=self.keys.listing(workflow_id),
            form=self.links.get(workflow_id, "form"),
            chat=self.links.get(workflow_id, "chat"),
            webhook=self.links.get(workflow_id, "webhook"),
            schedule=self.schedules.get(workflow_id),
            notify=self.notifications.get(workflow_id),
        )

    def start(self) -> None:
        """Starts the background thread that fires schedules and sends notifications."""
        self._thread.start()

    def close(self) -> None:
        self._thread.close()
