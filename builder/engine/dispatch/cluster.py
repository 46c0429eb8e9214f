"""What joins a process to the others on its PostgreSQL database."""

from builder.engine.dispatch.crew import Crew
from builder.engine.dispatch.leases import Leases
from builder.engine.dispatch.owners import Owners
from builder.store.relay import Relay


class Cluster:
    def __init__(self, url: str, owners: Owners) -> None:
        assert isinstance(owners, Leases)
        self.crew = Crew(url, owners)
        self.relay = Relay(url)

    def start(self) -> None:
        """From now on, hear the others' news and send work to the workers."""
        self.relay.listen()
        self.crew.use()

    def close(self) -> None:
        self.crew.close()
        self.relay.close()
