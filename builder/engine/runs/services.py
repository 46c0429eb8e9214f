"""What each sort of run may reach beyond its own values."""

from dataclasses import dataclass, replace

from builder.engine.agent_files import AgentFiles, StoredAgentFiles
from builder.engine.connectors.gateway import Gateway, LiveGateway, ReadCache, SimulatedGateway
from builder.engine.context import RunServices
from builder.engine.new_items.item_store import ItemStore
from builder.engine.prompting.access import ModelAccess
from builder.engine.runs import notification_runs
from builder.engine.sandbox import Sandbox
from builder.engine.step_secrets import StepSecrets
from builder.llm.registry import ModelRegistry
from builder.resources.knowledge import Knowledge
from builder.resources.redaction import replace_strings
from builder.resources.secrets import Secrets
from builder.store.database import Database
from contract.access import VISITOR
from contract.keys import mark, moved_secrets
from contract.runs import Run
from contract.workflow.examples import Example
from contract.workflow.model import Workflow


@dataclass(frozen=True)
class ServicesFactory:
    db: Database
    real: LiveGateway
    sandbox: Sandbox
    models: ModelRegistry | None
    knowledge: Knowledge
    secrets: Secrets

    def of_run(self, run: Run, workflow: Workflow) -> RunServices:
        access: Gateway = SimulatedGateway({}, self.real) if run.simulates_writes else self.real
        if run.run_id.startswith(notification_runs.PREFIX):
            access = notification_runs.NotificationGateway(self.real, self.secrets)
        given = moved_secrets(str(run.inputs)) if run.version is None and workflow.examples else set()
        world = self._through(access, self.models, run.run_id, StepSecrets(self.secrets, given))
        return replace(world, memory=ItemStore(self.db, run), for_visitor=run.started_by == VISITOR)

    def of_example(
        self,
        example: Example,
        run_id: str = "",
        *,
        asks_models: bool = True,
        reads_web: bool = True,
        real_writes: bool = False,
        reads: ReadCache | None = None,
    ) -> RunServices:
        """The example's pinned replies come first. With no `run_id`, nothing is stored."""
        secrets = StepSecrets(self.secrets, moved_secrets(example.model_dump_json()), is_test=True)
        values = {mark(name): value for name, value in secrets.values(secrets.given).items()}
        pinned = replace_strings(example.web_replies(), values) if values else example.web_replies()
        access = SimulatedGateway(pinned, self.real if reads_web else None, reads, real_writes)
        return self._through(access, self.models if asks_models else None, run_id, secrets)

    def _through(self, access: Gateway, models: ModelRegistry | None, run_id: str, secrets: StepSecrets) -> RunServices:
        thinking = ModelAccess(models, StoredAgentFiles(self.db, run_id) if run_id else AgentFiles())
        return RunServices(access, self.sandbox, thinking, self.real.connections, self.knowledge, secrets)
