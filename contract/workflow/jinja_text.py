"""The text of a lenient template step, which Jinja2 itself renders."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

from contract.wording import hint

if TYPE_CHECKING:
    import jinja2

EXTENSIONS = ("jinja2.ext.do", "jinja2.ext.loopcontrols")


@lru_cache(maxsize=256)
def template_obstacle(text: str) -> str | None:
    """Why the text cannot be rendered, as far as reading it tells. Nothing of it is run."""
    from jinja2 import TemplateSyntaxError, nodes

    jinja = _jinja()
    try:
        tree = jinja.parse(text)
        for node in tree.find_all((nodes.Filter, nodes.Test)):
            noun, known = ("filter", jinja.filters) if isinstance(node, nodes.Filter) else ("test", jinja.tests)
            if node.name not in known:
                return f"Jinja2 has no {noun} '{node.name}' (line {node.lineno}).{hint(node.name, known)}"
        if other := next(tree.find_all((nodes.Extends, nodes.Include, nodes.Import, nodes.FromImport)), None):
            return f"Line {other.lineno} uses another template, and there are no others."
    except TemplateSyntaxError as error:
        return f"The template cannot be read: {(error.message or '').rstrip('.')} (line {error.lineno})."
    except (RecursionError, ValueError):
        return "The template cannot be read: it is nested too deeply, or holds too long a number."
    return None


@cache
def _jinja() -> "jinja2.Environment":
    import jinja2

    return jinja2.Environment(extensions=EXTENSIONS)
