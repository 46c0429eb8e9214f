"""The state and the services that all the steps of a run share, including the steps inside its skills."""

from dataclasses import dataclass, field
from threading import Lock
from time import time

from builder.engine.agent_files import AgentFiles
from builder.engine.chat import ChatHistory
from builder.engine.connectors.gateway import Gateway
from builder.engine.new_items.item_store import ItemStore
from builder.engine.new_items.run_items import NewItems
from builder.engine.sandbox import Sandbox
from builder.engine.skills import SkillLoader
from builder.engine.step_log import StepLog
from builder.engine.step_secrets import StepSecrets
from builder.files.notes import MAX_NOTES
from builder.llm.registry import ModelRegistry
from builder.progress import WORKFLOW, ProgressMonitor
from builder.resources.connections import Connections
from builder.resources.knowledge.bases import Knowledge
from builder.store.run_steps import StepRow
from contract.runs import RunNote
from contract.workflow.examples import Example


@dataclass(frozen=True, slots=True)
class RunServices:
    """The resources that the steps of one run may use."""

    gateway: Gateway
    sandbox: Sandbox
    models: ModelRegistry | None  # None in an offline test
    files: AgentFiles
    connections: Connections
    knowledge: Knowledge
    secrets: StepSecrets
    skills: SkillLoader
    item_store: ItemStore | None = None  # None in a test
    for_visitor: bool = False  # the run's outputs go to a public page


@dataclass
class RunState:
    run_id: str
    now: str
    services: RunServices
    step_log: StepLog = field(default_factory=StepLog)
    monitor: ProgressMonitor = field(default_factory=ProgressMonitor)
    example: Example | None = None  # set in a test
    steps_left: int | None = None  # the run pauses when this reaches zero
    reruns: int = 0
    read_at: float = field(default_factory=time)  # the log holds every decision that was made before this time
    history: ChatHistory = field(default_factory=ChatHistory)
    notes: list[RunNote] = field(default_factory=list)
    new_items: NewItems = field(default_factory=NewItems)
    retries_when_busy: bool = True  # false where replies are cached, since a retry would get the same one

    def __post_init__(self) -> None:
        self.wake_at: float | None = None
        self.workflow = WORKFLOW.get()  # worker processes are shared fairly among workflows
        self.has_handled_failure = False
        self.simulated: dict[str, StepRow] = {}
        self.stream_lock = Lock()  # only one step streams its text at a time, so that replies do not interleave
        self._lock = Lock()
        for row in self.step_log.rows():
            self._observe(row)
        self.new_items.resume(self.step_log.rows(), is_rerun=self.reruns > 0)

    def record(self, row: StepRow, *, flush: bool = False) -> StepRow:
        self._observe(row)
        self.step_log.add(row, flush=flush, change=self.new_items.add(row))
        return row

    def wake_by(self, due: float | None) -> None:
        with self._lock:
            if due is not None and (self.wake_at is None or due < self.wake_at):
                self.wake_at = due

    def _observe(self, row: StepRow) -> None:
        if row.retry_state.handled:
            self.has_handled_failure = True
        if row.source == "simulated":
            self.simulated[row.step] = row
        for text in row.notes:
            if len(self.notes) < MAX_NOTES and (note := RunNote(step=row.step, text=text)) not in self.notes:
                self.notes.append(note)
