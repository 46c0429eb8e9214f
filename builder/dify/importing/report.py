"""What the user is told about a file, each thing with its place."""

from builder.files.yaml_reader import Place, line_of, spell
from contract.workflow.names import listing

MOST_PROBLEMS = 10  # finding each one's line reads the file again


class CannotRun(Exception):
    """The node becomes a placeholder, for this reason."""


class Report:
    def __init__(self, text: str, source: str) -> None:
        self._text, self._source = text, source
        self._problems: dict[Place, str] = {}
        self._remarks: dict[str, dict[str, str]] = {}

    def placed(self, place: Place, sentence: str) -> str:
        line = line_of(self._text, place)
        return f"{self._source}{f', line {line}' if line else ''}, at {spell(place)}: {sentence}"

    def problem(self, place: Place, sentence: str) -> None:
        self._problems.setdefault(place, sentence)

    def remark(self, sentence: str, step: str = "", title: str = "") -> None:
        """The same remark about several steps is made once."""
        self._remarks.setdefault(sentence, {}).update({step: f"“{title or step}”"} if step else {})

    def problems(self) -> list[str]:
        found = list(self._problems.items())
        more = [f"{len(found) - MOST_PROBLEMS} more problems follow these."] if len(found) > MOST_PROBLEMS else []
        return [*(self.placed(*problem) for problem in found[:MOST_PROBLEMS]), *more]

    def remarks(self) -> list[str]:
        return [
            f"Step{'s' * (len(steps) > 1)} {listing(steps.values())}: {sentence}" if steps else sentence
            for sentence, steps in self._remarks.items()
        ]
