"""The Python that the sandbox understands."""

import ast

from contract.workflow.settings import parse_python

MODULES = (
    "base64", "bisect", "collections", "copy", "csv", "dataclasses", "datetime", "decimal", "functools", "hashlib",
    "itertools", "json", "math", "random", "re", "statistics", "time", "typing", "unicodedata",
)  # fmt: skip


def code_obstacle(code: str) -> str | None:
    """Why the sandbox cannot run the code, as far as reading it tells. Nothing of it is run."""
    try:
        tree = parse_python(code)
    except SyntaxError as error:
        return f"The code is not valid Python: {error.msg}" + (f" (line {error.lineno})." if error.lineno else ".")
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name in [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]:
                if name not in MODULES:
                    return f"The sandbox has no module {name} (line {node.lineno})."
        elif isinstance(node, ast.Delete | ast.Yield | ast.YieldFrom):
            return f"The sandbox has no `{'del' if isinstance(node, ast.Delete) else 'yield'}` (line {node.lineno})."
    return None
