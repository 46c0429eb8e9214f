"""What a step is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from builder.engine.connectors.gateway import Gateway
from builder.engine.language.expressions import Scope
from builder.engine.new_items.item_store import ItemStore
from builder.engine.new_items.run_items import NewItems
from builder.engine.program import RunningStep
from builder.engine.prompting.access import ModelAccess
from builder.engine.result import Result
from builder.engine.sandbox import Sandbox
from builder.engine.step_secrets import StepSecrets
from builder.progress import ProgressMonitor
from builder.resources.connections import Connections
from builder.resources.knowledge import Knowledge
from builder.store.run_steps import StepRow
from contract.shape import Json, JsonObject
from contract.workflow.examples import Example, Reply
from contract.workflow.model import Workflow
from contract.workflow.outside_steps import McpStep


@dataclass(frozen=True, slots=True)
class RunServices:
    """Everything beyond its own values that a run may use."""

    outside: Gateway
    sandbox: Sandbox
    models: ModelAccess
    connections: Connections
    knowledge: Knowledge
    secrets: StepSecrets
    memory: ItemStore | None = None  # a test has none
    for_visitor: bool = False  # its outputs go to a public page


class StepContext(RunningStep, Protocol):
    @property
    def scope(self) -> Scope: ...

    @property
    def world(self) -> RunServices: ...

    @property
    def monitor(self) -> ProgressMonitor:
        """Stopped when the run is cancelled. Long work then raises Stopped."""

    @property
    def new_items(self) -> NewItems: ...

    @property
    def run_id(self) -> str: ...

    @property
    def execution_id(self) -> str:
        """Names this step at this place in this run, and is the same for all its attempts."""

    @property
    def example(self) -> Example | None:
        """That of a test."""

    @property
    def earlier(self) -> StepRow | None:
        """The row with which the step began to wait, if it did."""

    def redact(self, text: str) -> str:
        """Without the workflow's secrets that this step was given. Needed only before a text is cut."""

    def is_read(self, *path: str) -> bool:
        """Whether a template of the workflow reads this output of the step, or a value that holds it."""

    def is_only_sent(self, *path: str) -> bool:
        """Whether all that reads this output puts it into a request as it is."""

    def seconds_left(self) -> float:
        """Until the deadline that the attempts share."""

    def overlap(self) -> int:
        """How many passes through the body are both safe and worth running at the same time."""

    def run_body(self, index: int, names: Mapping[str, Json], *, overlapping: bool = False) -> Scope:
        """One pass through the body, which also reads `names`. Gives the scope at its end, or raises StepError."""

    def skill(self, name: str, version: int) -> Workflow:
        """Raises StepError if it is missing or cannot be called."""

    def run_skill(self, name: str, version: int, inputs: JsonObject) -> Result:
        """Run a skill as this step's whole work."""

    # A step that makes several calls of its own makes each through one of those below, and its Kind `nests`.
    # Each call is then a step with rows of its own: retried, simulated and held as any other, and not made again
    # after a restart. They raise StepError for a failure, and INTERRUPTIONS, which the step must let pass.

    def once(self, label: str, question: Json, work: Callable[["StepContext"], Result]) -> Result:
        """Work that only reads, such as asking a model. After a restart, the same question gets the same result."""

    def read(self, url: str) -> Reply:
        """A guarded GET, whatever its status, unless the service stays busy."""

    def call_tool(self, step: McpStep, arguments: JsonObject) -> Result:
        """The arguments are data, and are not read as templates."""

    def call_skill(self, name: str, version: int, inputs: JsonObject) -> Result:
        """The skill's outputs are under `outputs`."""
