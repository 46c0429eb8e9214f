import pytest

from builder.dify.exporting import export
from builder.engine.sandbox import Sandbox
from tests.support import exports


@pytest.fixture(scope="module")
def sandbox():
    yield (opened := Sandbox())
    opened.close()


@pytest.fixture(scope="session", params=["imported again", pytest.param("in graphon", marks=pytest.mark.graphon)])
def elsewhere(request, tmp_path_factory):
    if request.param == "imported again":
        yield exports.imported_again
    else:
        with exports.graphon(tmp_path_factory.mktemp("graphon")) as run:
            yield run


@pytest.fixture
def same(app, elsewhere):
    """Checks that the export ends as the workflow does for each set of inputs, and gives those endings."""

    def check(workflow, *cases):
        text, endings = export(workflow).text, []
        for inputs in cases or [{}]:
            query = inputs[workflow.chat.message] if workflow.chat else None
            here = exports.outcome(app, workflow, inputs)
            there = elsewhere(app, text, exports.as_dify_takes(workflow, inputs), query)
            outputs = {} if there["status"] == "failed" else there["outputs"]
            if workflow.chat:
                outputs.pop("files", None)
            assert (there["status"], outputs) == (here["status"], here["outputs"]), (here["error"], there["error"])
            endings.append("failed" if here["status"] == "failed" else here["outputs"])
        return endings

    return check
