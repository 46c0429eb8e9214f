"""The base class of every kind of step."""

from collections.abc import Callable, Iterable
from typing import Annotated, ClassVar, Literal, NamedTuple, TypeAlias, TypeVar

from pydantic import Field, StringConstraints

from contract import limits
from contract.shape import Json, JsonObject, Shape

T = TypeVar("T")

Word: TypeAlias = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=80)]
Family: TypeAlias = Literal["data", "control", "outside", "model"]

Value: TypeAlias = Json
"""JSON whose strings are templates. A string that is one `{{ expression }}` keeps the expression's type."""

CONNECTION_NAME = r"[A-Za-z][A-Za-z0-9_-]{0,59}"
ConnectionName: TypeAlias = Annotated[str, StringConstraints(pattern=f"^{CONNECTION_NAME}$")]
ConnectionKind: TypeAlias = Literal["http", "smtp", "sql", "mcp"]

ADVANCED: JsonObject = {"advanced": True}
FAILED = "failed"
OUTCOME_NAMES = ("succeeded", "error")


class Binding(NamedTuple):
    """The connection that a step needs."""

    kind: ConnectionKind
    name: str
    uses: tuple[str, ...] = ()  # its tables or tools
    changes: bool = False


class Retry(Shape):
    """Try again after a failure that may pass, such as a time-out or a busy service."""

    attempts: int = Field(default=3, ge=1, le=limits.ATTEMPTS, description="The first included; 1 is no retry.")
    delay: float = Field(default=1, ge=0, le=limits.WAIT_SECONDS, description="Seconds before the second attempt.")
    backoff: float = Field(default=2, ge=1, le=10, description="Each delay is this many times the one before.")
    within: float = Field(default=900, gt=0, le=limits.WAIT_SECONDS, description="Seconds for all attempts together.")


class Fallback(Shape):
    """Go on as if the step had given these outputs; those left out are null."""

    default: JsonObject


class BaseStep(Shape):
    family: ClassVar[Family]
    gives: ClassVar[tuple[str, ...]] = ()
    templated: ClassVar[tuple[str, ...]] = ()
    """The fields in which templates are evaluated; all others are taken literally."""
    provides: ClassVar[dict[str, tuple[str, ...]]] = {}
    """By field, the extra names that its templates can read."""
    delivers: ClassVar[bool] = False
    """Whether it adds to the run's outputs."""

    id: Word
    title: str = ""
    after: list[str] = Field(
        default=[], description="Incoming edges: `step`, or `step.handle` for a named way out. None: runs at the start."
    )
    retry: Retry | None = None
    idempotent: bool = Field(default=False, description="Making its write twice is the same as making it once.")
    on_error: Literal["stop", "branch"] | Fallback = Field(
        default="stop",
        description="`branch` leaves by `id.failed`. Unless it stops, it also gives `succeeded` and `error`.",
    )
    lenient: bool = Field(
        default=False,
        description="As imported steps expect: a missing name, or a skipped step's, reads as null.",
        json_schema_extra=ADVANCED,
    )

    def output_names(self) -> tuple[str, ...]:
        """What the step gives when it succeeds."""
        return self.gives

    def readable_names(self) -> tuple[str, ...]:
        """What later steps can read as `id.name`."""
        return self.output_names() + (() if self.on_error == "stop" else OUTCOME_NAMES)

    def template_fields(self) -> tuple[str, ...]:
        """Those of `templated` that read the workflow's names, as this step is set."""
        return self.templated

    def own_names(self, field: str) -> tuple[str, ...]:
        """What the template at this field path can read of its own step, as `id.name`."""
        return ()

    def handles(self) -> tuple[str, ...]:
        """The ways out when it succeeds. The empty name is the plain way out."""
        return ("",)

    def exits(self) -> tuple[str, ...]:
        """Every way out, of which a run takes one."""
        return self.handles() + ((FAILED,) if self.on_error == "branch" else ())

    def skills(self) -> tuple[tuple[str, int], ...]:
        """The name and version of each skill that it may call."""
        return ()

    def connections(self) -> tuple[Binding, ...]:
        return ()

    def bases(self) -> tuple[str, ...]:
        """The knowledge bases that it may search."""
        return ()

    def waivers(self) -> set[str]:
        """The safeguards that it sets aside, which only the user may do."""
        return {name for name in ("idempotent", "lenient") if getattr(self, name)}

    def writes(self) -> bool:
        """Whether running it changes something outside."""
        return False

    def reach(self) -> str | None:
        """A line for the review that says which outside system the step uses."""
        return None


def split_edge(edge: str) -> tuple[str, str]:
    """An entry of `after` as its source step and handle."""
    source, _, handle = edge.partition(".")
    return source, handle


def reachable(start: Iterable[T], following: Callable[[T], Iterable[T]]) -> set[T]:
    """The nodes of a graph that can be reached from `start`, which is among them."""
    pending = list(start)
    found = set(pending)
    while pending:
        fresh = set(following(pending.pop())) - found
        found |= fresh
        pending += fresh
    return found
