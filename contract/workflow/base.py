"""What every kind of step has in common."""

from typing import Annotated, ClassVar, Literal, TypeAlias

from pydantic import Field, StringConstraints

from contract.shape import Json, Shape

Word: TypeAlias = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=80)]
Family: TypeAlias = Literal["data", "control", "outside", "model"]

Value: TypeAlias = Json
"""JSON whose strings are templates. A string that is one `{{ expression }}` keeps the expression's type."""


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

    def output_names(self) -> tuple[str, ...]:
        """What later steps can read as `id.name`."""
        return self.gives

    def own_names(self, field: str) -> tuple[str, ...]:
        """What the template at this field path can read of its own step, as `id.name`."""
        return ()

    def handles(self) -> tuple[str, ...]:
        """The ways out, of which a run takes one. The empty name is the plain way out."""
        return ("",)

    def writes(self) -> bool:
        """Whether running it changes something outside."""
        return False

    def reach(self) -> str | None:
        """What it touches outside, in a line for the review."""
        return None


def split_edge(edge: str) -> tuple[str, str]:
    """An entry of `after` as its source step and handle."""
    source, _, handle = edge.partition(".")
    return source, handle
