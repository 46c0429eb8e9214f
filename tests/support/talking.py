"""Chat workflows."""

from itertools import pairwise

from contract.workflow.definition import Workflow


def echo(*between, **fields):
    """Answers with all that it has been told. A message that says `fail` fails after the variable is set."""
    steps = [
        {"id": "keep", "kind": "variables", "set": {"said": "{{ vars.said + [inputs.message] }}"}},
        {"id": "risk", "kind": "compute", "values": {"n": "{{ 1 // (0 if inputs.message == 'fail' else 1) }}"}},
        *between,
        {"id": "reply", "kind": "answer", "text": "{{ chat.turn }}: {{ vars.said | join(' ') }}"},
    ]
    chained = [step | {"after": [before["id"]]} for before, step in pairwise(steps)]
    return {
        "name": "echo",
        "chat": {"opening": "Say **anything**.", "suggestions": ["Hello"]},
        "inputs": {"message": {}},
        "variables": {"said": []},
        "steps": [steps[0], *chained],
        "examples": [{"inputs": {"message": "a"}}],
    } | fields


def echoing(*between, **fields):
    return Workflow.model_validate(echo(*between, **fields))
