"""Examples: the specification of a workflow."""

from collections.abc import Sequence
from typing import Annotated, Literal, NotRequired, cast

from pydantic import AfterValidator, AwareDatetime, ConfigDict, Field, RootModel, field_validator, with_config
from typing_extensions import TypedDict

from contract import limits
from contract.files import is_file
from contract.shape import Json, JsonObject, Shape

PINS = ("replies", "approvals")

# Plain mappings, because `json` is a taken name on a model, and a key that is absent must stay absent.


class Call(TypedDict, total=False):
    """A write to the outside. As an expectation, only the keys given are compared."""

    method: str
    path: str
    json: Json


def _checked_file(value: JsonObject) -> JsonObject:
    if not is_file(value):
        raise ValueError("a file has a `name`, and `$text` or `$base64`")
    return dict(value)


@with_config(ConfigDict(extra="forbid", allow_inf_nan=False))
class Reply(TypedDict, total=False):
    """A pinned answer from outside; the status is 200 unless given."""

    status: int
    json: Json
    text: str
    headers: dict[str, str]
    file: Annotated[JsonObject, AfterValidator(_checked_file)]


class _WebReplies(RootModel[dict[str, Reply]]):
    model_config = ConfigDict(defer_build=True)


def is_request(key: str) -> bool:
    """A step's id is a word, or `skill_step/inner_step`; any other key names a request."""
    return not key.replace("/", "_").isidentifier()


def _web(replies: dict[str, Json]) -> dict[str, Json]:
    return {key: reply for key, reply in replies.items() if is_request(key)}


class PinnedDecision(TypedDict):
    """What a person says at an approval; `value` is their edit."""

    decision: Literal["approved", "rejected", "timed_out"]
    value: NotRequired[Json]


def _checked(replies: dict[str, Json]) -> dict[str, Json]:
    return {**replies, **_WebReplies.model_validate(_web(replies)).model_dump()}


class EarlierTurn(Shape):
    """A message that comes first in a chat's example. Its fields mean what an example's do."""

    inputs: JsonObject
    replies: dict[str, Json] = {}
    approvals: dict[str, PinnedDecision] = {}
    now: AwareDatetime | None = None

    _check_web_replies = field_validator("replies")(_checked)


class Example(Shape):
    name: str = ""
    earlier: list[EarlierTurn] = Field(
        default=[], max_length=limits.CONVERSATION_TURNS, description="In a chat: the turns that are run before it."
    )
    inputs: JsonObject = {}
    expect: JsonObject | None = Field(default=None, description="Outputs by name; a value may be a matcher.")
    calls: list[Call] | None = Field(default=None, description="The writes that must be made, in order.")
    fails: str | None = Field(
        default=None, description="A `fail` step must end the run, and its message hold this text."
    )
    replies: dict[str, Json] = Field(
        default={},
        description="Pinned answers: a reply under `METHOD URL`, or under a model step's id its text, class or fields "
        "(in a body, a list with one for each item).",
    )
    approvals: dict[str, PinnedDecision] = Field(
        default={}, description="By step id; for one in a skill, `skill_step/approval_step`."
    )
    now: AwareDatetime | None = None
    skip: bool = False
    generated: bool = Field(default=False, description="Sample inputs that Sayflow made up.")

    _check_web_replies = field_validator("replies")(_checked)

    def web_replies(self) -> dict[str, Reply]:
        return cast(dict[str, Reply], _web(self.replies))

    def turns(self) -> "list[Example | EarlierTurn]":
        return [self, *self.earlier]

    def same_inputs(self, other: "Example") -> bool:
        """In a chat, what was said before is input too."""
        said, also_said = ([turn.inputs for turn in each.earlier] for each in (self, other))
        return self.inputs == other.inputs and said == also_said

    def is_sample(self) -> bool:
        """Whether it holds nothing of the user's: it is made up, or it is the run of a workflow with no inputs."""
        return self.generated or self == Example()

    def has_expectation(self) -> bool:
        return bool(self.expect) or self.calls is not None or self.fails is not None


class Pin(Shape):
    """Names a pinned reply or decision."""

    example: int
    turn: int | None = Field(default=None, description="Of the example's earlier turns; absent for its own.")
    key: str
    step: str = Field(description="The title of the step that it answered.")


def without_pins(examples: Sequence[Example], gone: Sequence[Pin]) -> list[Example]:
    def rest(turn: Example | EarlierTurn, example: int, number: int | None) -> dict[str, object]:
        keys = {pin.key for pin in gone if (pin.example, pin.turn) == (example, number)}
        return {name: {key: pin for key, pin in getattr(turn, name).items() if key not in keys} for name in PINS}

    changed = []
    for place, example in enumerate(examples):
        earlier = [turn.model_copy(update=rest(turn, place, number)) for number, turn in enumerate(example.earlier)]
        changed.append(example.model_copy(update={**rest(example, place, None), "earlier": earlier}))
    return changed


def pins_of(turn: Example | EarlierTurn) -> dict[str, object]:
    return {**turn.replies, **turn.approvals}
