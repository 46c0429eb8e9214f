"""What joins a process to the others on its PostgreSQL database."""

from builder.cluster.leases import LeaseRegistry
from builder.cluster.owners import OwnerRegistry
from builder.cluster.pubsub import PubSub
from builder.engine.dispatch.crew import Crew


class Cluster:
    def __init__(self, url: str, owners: OwnerRegistry) -> None:
        assert isinstance(owners, LeaseRegistry)
        self.crew = Crew(url, owners)
        self.relay = PubSub(url)

    def start(self) -> None:
        """From now on, hear the others' news and send work to the workers."""
        self.relay.listen()
        self.crew.use()

    def close(self) -> None:
        self.crew.close()
        self.relay.close()
