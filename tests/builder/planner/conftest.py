import pytest

from builder.planner.offline.planner import OfflinePlanner
from builder.progress import ProgressMonitor
from builder.settings import Settings
from contract.planning import Brief
from contract.workflow.examples import Example
from contract.workflow.validate import validate
from tests.support.engines import open_engine
from tests.support.web_service import HOST


@pytest.fixture
def engine(db):
    with open_engine(db, Settings(allow_hosts=HOST)) as engine:
        yield engine


@pytest.fixture
def planner(engine):
    return OfflinePlanner(engine, ProgressMonitor())


@pytest.fixture
def built(planner):
    """The valid workflow for a goal and at most one example."""

    def build(goal, inputs=None, expect=None, **rest):
        examples = [] if inputs is None else [Example(inputs=inputs, expect=expect, **rest)]
        proposal = planner.plan(Brief(goal=goal, examples=examples))
        assert proposal.plan, proposal.questions
        assert validate(proposal.plan.workflow) == []
        return proposal.plan.workflow

    return build


@pytest.fixture
def outputs(engine):
    def run(workflow, **inputs):
        result = engine.tester.rehearse(workflow, Example(inputs=inputs))
        assert result.fault is None
        return result.actual

    return run
