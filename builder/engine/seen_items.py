"""What a workflow's earlier runs saw, for the `only_new` operation."""

from dataclasses import dataclass

from builder.store import seen
from builder.store.database import Database
from contract.runs import Run


@dataclass(frozen=True)
class Memory:
    db: Database
    run: Run

    def unseen(self, step: str, keys: list[str]) -> set[str]:
        """Those that no successful run saw at this step. A run that simulates its writes leaves no trace."""
        place = f"{self.run.workflow_id or self.run.workflow_name} {step}"
        with self.db.read() as connection:
            new = set(keys) - seen.known(connection, place, set(keys))
        if new and not self.run.simulates_writes:
            with self.db.write(only=self.run.run_id) as connection:
                seen.note(connection, self.run.run_id, place, new)
        return new
