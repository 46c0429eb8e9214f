import pytest

from contract import limits
from contract.workflow.examples import Example
from tests.support.flows import flow, output, step


def coded(*body):
    code = "def main(n):\n" + "".join(f"    {line}\n" for line in body)
    return flow(step("code", "work", code=code, inputs={"n": 2}, outputs=["total"]), output(total="{{ work.total }}"))


def test_main_takes_the_inputs_and_gives_the_outputs_and_prints_nowhere(run, capfd):
    assert run(coded("print('noise')", "return {'total': (n, n * 2)}")).outputs == {"total": [2, 4]}
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (["x = 1", "return {'total': x / 0}"], "Line 3: ZeroDivisionError"),
        (["yield n"], "Line 2: NotImplementedError"),
        (["import pandas", "pandas.read_csv"], "The sandbox has ast, base64"),
        (["open('notes.txt')"], "Line 2: PermissionError"),
        (["return 5"], "must return a dict of the outputs (total)"),
        (["return {'totl': 1}"], "did not return 'total'. It returned 'totl'"),
        (["return {'total': 1, 'more': 2}"], "'more', which is not among"),
        (["return {'total': {1}}"], "JSON"),
        (["return {'total': float('nan')}"], "JSON"),
    ],
)
def test_a_mistake_fails_the_step_and_names_its_cause(run, body, said):
    fault = run(coded(*body)).fault
    assert fault.step == "work"
    assert said in fault.message


def test_endless_or_greedy_code_fails_its_own_step_and_the_sandbox_goes_on(run, monkeypatch):
    assert run(coded("return {'total': 'x' * 10**10}")).fault.code == "limit"
    with monkeypatch.context() as patch:
        patch.setattr(limits, "CODE_SECONDS", 0.1)
        assert run(coded("while True: pass")).fault.code == "timeout"
        assert run(coded("import time", "time.sleep(5)")).fault.code == "timeout"
    assert run(coded("return {'total': n}")).outputs == {"total": 2}


def test_the_clock_in_code_is_the_runs(engine):
    workflow = coded("import datetime", "return {'total': str(datetime.date.today())}")
    assert engine.tester.rehearse(workflow, Example(now="2020-02-29T23:30:00-05:00")).actual == {"total": "2020-02-29"}


def defined(run, source):
    code = "def main():\n    return {'total': 10 / twice(2)}"
    work = step("code", "work", code=code, definitions="{{ given.source }}", outputs=["total"], after=["given"])
    return run(flow(step("compute", "given", values={"source": source}), work, output(total="{{ work.total }}")))


def test_code_can_use_definitions_made_during_the_run_and_keeps_its_own_main(run):
    source = "def twice(n):\r\n    return n * 2\r\ndef main():\r\n    return {'total': 0}"
    assert defined(run, source).outputs == {"total": 2.5}


@pytest.mark.parametrize(
    ("source", "field", "said"),
    [
        ("x = 1\ny = '''", "definitions", "Line 2: The definitions are not valid Python"),
        ("\n\ndef twice(n):\n    return open('notes.txt')", "definitions", "Line 4: PermissionError"),
        ("\n\ndef twice(n):\n    return 0", "code", "Line 2: ZeroDivisionError"),
    ],
)
def test_a_mistake_is_placed_in_the_definitions_or_in_the_code(run, source, field, said):
    fault = defined(run, source).fault
    assert (fault.field, fault.message[: len(said)]) == (field, said)
