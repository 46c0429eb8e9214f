"""What all the steps of one run share while it is driven, also those inside its skills."""

from dataclasses import dataclass, field
from threading import Lock
from time import time

from builder.engine.chat import ChatHistory
from builder.engine.context import RunServices
from builder.engine.new_items.run_items import NewItems
from builder.engine.skills import SkillLoader
from builder.engine.step_log import StepLog
from builder.files.notes import MAX_NOTES
from builder.progress import WORKFLOW, ProgressMonitor
from builder.store.run_steps import StepRow
from contract.runs import RunNote
from contract.workflow.examples import Example


@dataclass
class RunState:
    run_id: str
    now: str
    world: RunServices
    ledger: StepLog
    monitor: ProgressMonitor
    skills: SkillLoader
    example: Example | None = None  # in a test
    steps_left: int | None = None
    reruns: int = 0
    read_at: float = field(default_factory=time)
    """When the ledger's rows were read. They have every decision made before then."""
    past: ChatHistory = field(default_factory=ChatHistory)
    notes: list[RunNote] = field(default_factory=list)
    new_items: NewItems = field(default_factory=NewItems)
    retries_when_busy: bool = True  # not where a read is made once and its reply kept

    def __post_init__(self) -> None:
        self.wake_at: float | None = None
        self.workflow = WORKFLOW.get()  # whose share of the worker processes its steps take
        self.has_handled_failure = False
        self.simulated: dict[str, StepRow] = {}
        self._lock = Lock()
        for row in self.ledger.rows():
            self._note(row)
        self.new_items.resume(self.ledger.rows(), is_rerun=self.reruns > 0)

    def record(self, row: StepRow, *, at_once: bool = False) -> StepRow:
        self._note(row)
        self.ledger.add(row, at_once=at_once, change=self.new_items.add(row))
        return row

    def wake_by(self, due: float | None) -> None:
        with self._lock:
            if due is not None and (self.wake_at is None or due < self.wake_at):
                self.wake_at = due

    def _note(self, row: StepRow) -> None:
        if row.retry_state.handled:
            self.has_handled_failure = True
        if row.source == "simulated":
            self.simulated[row.step] = row
        for text in row.notes:
            if len(self.notes) < MAX_NOTES and (note := RunNote(step=row.step, text=text)) not in self.notes:
                self.notes.append(note)
