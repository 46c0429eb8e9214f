"""A published workflow as a service: what is live, who may start it, when it starts itself, and whom it tells."""

from builder.dispatcher import Dispatcher
from builder.engine.engine import Engine
from builder.periodic import PeriodicThread
from builder.publishing.chats import Chats
from builder.publishing.keys import ApiKeys
from builder.publishing.links import PublicLinks, SignedDeliveries
from builder.publishing.live import LiveVersions
from builder.publishing.notifications import Notifications
from builder.publishing.progress import RunProgress
from builder.publishing.rates import Rates
from builder.publishing.reruns import Reruns
from builder.publishing.schedules import Schedules
from builder.resources.secrets import Secrets
from builder.store import workflows
from builder.store.database import Database
from contract.publishing import Publication

TICK_SECONDS = 1


class Publishing:
    def __init__(self, db: Database, engine: Engine, dispatch: Dispatcher, secrets: Secrets, rates: Rates) -> None:
        self._db = db
        self.live = LiveVersions(db, engine)
        self.reruns = Reruns(db, engine, self.live)
        self.chats = Chats(db, engine)
        self.keys = ApiKeys(db)
        self.rates = rates
        self.progress = RunProgress(db, engine)
        self.links = PublicLinks(db, secrets)
        self.deliveries = SignedDeliveries(db, self.live)
        self.notifications = Notifications(db, engine, dispatch, secrets)
        self.schedules = Schedules(db, self.live, dispatch, self.notifications)
        self._ticker = PeriodicThread("publishing", TICK_SECONDS, self.schedules.fire_due, self.notifications.send_due)

    def get(self, workflow_id: str) -> Publication:
        with self._db.read() as connection:
            workflows.head(connection, workflow_id)
        return Publication(
            keys=self.keys.listing(workflow_id),
            form=self.links.get(workflow_id, "form"),
            chat=self.links.get(workflow_id, "chat"),
            webhook=self.links.get(workflow_id, "webhook"),
            schedule=self.schedules.get(workflow_id),
            notify=self.notifications.get(workflow_id),
        )

    def start(self) -> None:
        """From now on, start the runs that schedules ask for, and send notifications."""
        self._ticker.start()

    def close(self) -> None:
        self._ticker.close()
