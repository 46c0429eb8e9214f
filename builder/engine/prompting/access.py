"""What a run's model steps may use."""

from dataclasses import dataclass, field
from threading import Lock

from builder.engine.agent_files import AgentFiles
from builder.llm.registry import ModelRegistry


@dataclass(frozen=True)
class ModelAccess:
    """One for each run."""

    models: ModelRegistry | None
    """None when no model may be asked."""
    folder: AgentFiles
    floor: Lock = field(default_factory=Lock)
    """Held by the one step whose text is streaming, so that replies are not shuffled together."""

    def can_ask(self, names: tuple[str, ...]) -> bool:
        return self.models is not None and all(self.models.connected(name or None) for name in names)
