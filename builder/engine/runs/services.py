"""Builds the services for a real run or for a test."""

from dataclasses import dataclass, replace

from builder.engine.agent_files import AgentFiles, StoredAgentFiles
from builder.engine.connectors.gateway import Gateway, LiveGateway, ReadCache, SimulatedGateway
from builder.engine.new_items.item_store import ItemStore
from builder.engine.run_state import RunServices
from builder.engine.runs import notification_runs
from builder.engine.sandbox import Sandbox
from builder.engine.skills import SkillLoader
from builder.engine.step_secrets import StepSecrets
from builder.llm.registry import ModelRegistry
from builder.resources.knowledge.bases import Knowledge
from builder.resources.redaction import replace_strings
from builder.resources.secrets import Secrets
from builder.store.database import Database
from contract.access import VISITOR
from contract.key_detection import mark, moved_secrets
from contract.runs import Run
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example


@dataclass(frozen=True)
class ServicesFactory:
    db: Database
    live: LiveGateway
    sandbox: Sandbox
    models: ModelRegistry
    knowledge: Knowledge
    secrets: Secrets
    skills: SkillLoader

    def for_run(self, run: Run, workflow: Workflow) -> RunServices:
        gateway: Gateway = SimulatedGateway({}, self.live) if run.simulates_writes else self.live
        if run.run_id.startswith(notification_runs.PREFIX):
            gateway = notification_runs.NotificationGateway(self.live, self.secrets)
        given = moved_secrets(str(run.inputs)) if run.version is None and workflow.examples else set()
        services = self._build(gateway, run.run_id, StepSecrets(self.secrets, given), asks_models=True)
        return replace(services, item_store=ItemStore(self.db, run), for_visitor=run.started_by == VISITOR)

    def for_example(
        self,
        example: Example,
        run_id: str = "",
        *,
        asks_models: bool = True,
        reads_web: bool = True,
        real_writes: bool = False,
        reads: ReadCache | None = None,
    ) -> RunServices:
        """The example's pinned replies are used first. Without a `run_id`, nothing is stored."""
        secrets = StepSecrets(self.secrets, moved_secrets(example.model_dump_json()), is_test=True)
        values = {mark(name): value for name, value in secrets.values(secrets.given).items()}
        pinned = replace_strings(example.web_replies(), values) if values else example.web_replies()
        gateway = SimulatedGateway(pinned, self.live if reads_web else None, reads, real_writes)
        return self._build(gateway, run_id, secrets, asks_models)

    def _build(self, gateway: Gateway, run_id: str, secrets: StepSecrets, asks_models: bool) -> RunServices:
        models, connections = self.models if asks_models else None, self.live.connections
        files = StoredAgentFiles(self.db, run_id) if run_id else AgentFiles()
        return RunServices(gateway, self.sandbox, models, files, connections, self.knowledge, secrets, self.skills)
