"""Traces which new items a template's result holds: one for `rows[:1]`, and none for `rows | length` or a test."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from jinja2 import TemplateSyntaxError, nodes

from builder.engine.errors import StepError
from builder.engine.language import comparing
from builder.engine.language.expressions import Scope, evaluate, prepare_expression, render
from builder.engine.language.filters import FILTERS
from builder.engine.language.operations import cut, each
from builder.engine.language.values import need_list, within
from builder.engine.new_items.probing import Call, leaves, probe
from builder.engine.new_items.row_matcher import RowMatcher
from builder.engine.origins import (
    NONE,
    ItemIds,
    ValueOrigin,
    after_cut,
    of_list,
    of_object,
    reordered,
    uncertain,
    union,
    with_duplicates,
)
from contract.shape import Json, JsonObject
from contract.workflow.base import Value
from contract.workflow.templates import is_template, parse_template

ONE_FOR_ONE = ("list", "map", "column", "default", "d")
CHOOSING = ("sort", "reverse", "select", "reject", "selectattr", "rejectattr", "unique")
CHOOSING_ONE = ("first", "last", "min", "max")
OF_LISTS = (*CHOOSING, *CHOOSING_ONE, "batch", "flatten", "get")


def names_carried(template: str) -> Iterator[tuple[str, ...]]:
    """Yields the names whose items may end up in a template's result, each with its first key."""

    def under(node: nodes.Node) -> Iterator[tuple[str, ...]]:
        match node:
            case nodes.Getattr(node=nodes.Name(name=name), attr=key):
                yield name, key
            case nodes.Getitem(node=nodes.Name(name=name), arg=nodes.Const(value=str(key))):
                yield name, key
            case nodes.Name(ctx="load"):
                yield (node.name,)
            case _ if _is_count_or_test(node):
                pass
            case _:
                for child in node.iter_child_nodes(exclude=("test",)):
                    yield from under(child)

    return under(_tree(template))


@dataclass
class TemplateTracer:
    """Works out the origin of a template's result. An expression with no rule here holds all that it reads."""

    scope: Scope
    origin_of: Callable[[str], ValueOrigin]
    matcher: Callable[[ItemIds], RowMatcher] = lambda items: RowMatcher(())
    is_judged: bool = False  # a model or a person has seen the rows
    is_one_row: bool = False  # the scope is about one row, so any part of a value is about that row too
    local: dict[str, ValueOrigin] = field(default_factory=dict)

    def trace(self, value: Value) -> ValueOrigin:
        if isinstance(value, list):
            return of_list(list(map(self.trace, value)))
        if isinstance(value, dict):
            return of_object({name: self.trace(part) for name, part in value.items()})
        if not (isinstance(value, str) and is_template(value)):
            return NONE
        match (tree := _tree(value)).body:
            case [nodes.Output(nodes=[expression])]:
                return self._origin(expression)
        origin = self.given({}, {})._all(tree.body)
        if len(origin.items) > 1 and tree.find(nodes.NSRef):  # a namespace changes as the template runs
            with suppress(StepError):
                names = {
                    path[0]: f"{{{{ {path[0]} }}}}" for path in names_carried(value) if self.origin_of(path[0]).items
                }
                inputs = {name: evaluate(name_alone, self.scope) for name, name_alone in names.items()}

                def call(changed: JsonObject) -> JsonObject:
                    return {"text": render(value, within(self.scope, changed))}

                return self.probed(call(inputs), inputs, self.trace(dict(names)), call).field("text")
        return origin

    def probed(
        self, outputs: JsonObject, inputs: JsonObject, origin: ValueOrigin, call: Call, batch: Call | None = None
    ) -> ValueOrigin:
        """Returns the origin of what `call` made of the inputs, whose own origin is given."""
        if len(origin.items) == 1:
            return ValueOrigin(origin.items)
        origin = self._by_row(inputs, origin)
        given = [(value, of) for value, of in leaves(inputs, origin) if of.items]
        if any(isinstance(of.parts, list) for _, of in given):
            return probe(outputs, inputs, origin, call, batch)
        whole, matcher = ValueOrigin(origin.items), self.matcher(origin.items)
        values = [value for value, _ in given]
        if len(values) == 1 and isinstance(values[0], list):
            matcher = RowMatcher((row, ValueOrigin(frozenset({at}))) for at, row in enumerate(values[0]))
        texts: Json = [value for value in outputs.values() if type(value) is not int or len(outputs) == 1]
        quoted, given_rows = matcher.items_in(texts), matcher.items_in(values)
        # A result that quotes no row and is shorter than its source is no mere encoding of it, so it may be a pick.
        is_reduced = not self.is_judged and len(given_rows) > 1 and len(str(texts)) < len(str(values))
        return uncertain(whole) if self._is_whole(whole) and quoted < given_rows and (quoted or is_reduced) else whole

    def first_match(self, text: Json, matches: list[Json], origin: ValueOrigin) -> ValueOrigin:
        """Returns the origin of a pattern's first match. The only match in a model's answer is taken for all of it."""
        if not (matches and self._is_whole(origin)):
            return origin if matches else NONE
        if len(matches) > 1:
            parts = self.by_element(matches, origin).elements(len(matches))
            return self.kept(parts, parts[:1])[0]
        if self.is_judged:
            return origin
        quoted = self.matcher(origin.items).items_in
        return origin if quoted(text) <= quoted(matches) else self._excerpt(text, matches[0], origin)

    def given(self, values: dict[str, Json], origins: dict[str, ValueOrigin]) -> "TemplateTracer":
        return replace(self, scope=within(self.scope, values), local=self.local | origins)

    def by_element(self, value: Json, origin: ValueOrigin) -> ValueOrigin:
        """Finds which items each element quotes, in a list that was made from several items at once."""
        if not (isinstance(value, list) and self._is_whole(origin)):
            return origin
        found = self.matcher(origin.items).by_element(value, origin)
        if self.is_judged and isinstance(found.parts, list):  # the rows left out are done with the first element
            return of_list([ValueOrigin(found.parts[0].items | (origin.items - found.items)), *found.parts[1:]])
        return found

    def elements(self, value: Value, rows: list[Json]) -> list[ValueOrigin]:
        """Returns the origin of each of `rows`, which are what the value evaluates to."""
        return self.by_element(rows, self.trace(value)).elements(len(rows))

    def kept(self, before: Sequence[ValueOrigin], after: Sequence[ValueOrigin]) -> list[ValueOrigin]:
        return list(after) if self.is_one_row else after_cut(before, after)

    def _by_row(self, value: Json, origin: ValueOrigin) -> ValueOrigin:
        """Applies `by_element` to each list within nested objects."""
        if not (isinstance(value, dict) and len(origin.items) > 1):
            return self.by_element(value, origin)
        parts = {name: self._by_row(part, origin.field(name)) for name, part in value.items()}
        if isinstance(origin.parts, dict):
            return of_object(origin.parts | parts)
        listed = {name: part for name, part in parts.items() if part.parts}
        return of_object(listed) if listed else origin

    def _is_whole(self, origin: ValueOrigin) -> bool:
        return origin.parts is None and len(origin.items) > 1 and not self.is_one_row

    def _indexable(self, node: nodes.Node | None) -> ValueOrigin:
        """Returns the origin of a value that is about to be indexed or filtered, by element if it is a list."""
        origin = self._origin(node)
        if self._is_whole(origin) and isinstance(rows := self._value(node), list):
            return of_list(self.by_element(rows, origin).elements(len(rows)))
        return origin

    def _shortened(self, node: nodes.Getitem | nodes.Filter, origin: ValueOrigin) -> ValueOrigin:
        return self._excerpt(self._value(node.node), self._value(node), origin) if self._is_whole(origin) else origin

    def _excerpt(self, whole: Json, part: Json, origin: ValueOrigin) -> ValueOrigin:
        """A part of a text holds the rows that it quotes, provided that the whole text quotes them all."""
        if whole == part:
            return origin
        matcher = self.matcher(origin.items)
        found = matcher.items_in(part) if matcher.items_in(whole) == origin.items else NONE.items
        return ValueOrigin(found) if found else uncertain(origin)

    def _origin(self, node: nodes.Node | None) -> ValueOrigin:
        if node is None or _is_count_or_test(node):
            return NONE
        with suppress(StepError):
            if (origin := self._exactly(node)) is not None:
                return origin
        return self._all(node.iter_child_nodes(exclude=("test",)))

    def _all(self, body: Iterable[nodes.Node]) -> ValueOrigin:
        return union([self._origin(node) for node in body])

    def _exactly(self, node: nodes.Node) -> ValueOrigin | None:
        match node:
            case nodes.Name(ctx="load"):
                return self.local[node.name] if node.name in self.local else self.origin_of(node.name)
            case nodes.Getattr():
                return self._origin(node.node).field(node.attr)
            case nodes.Getitem():
                origin = self._indexable(node.node)
                is_cut_text = isinstance(node.arg, nodes.Slice) and origin.parts is None
                return self._shortened(node, origin) if is_cut_text else self._part(origin, node.arg)
            case nodes.Filter():
                return self._filtered(node)
            case nodes.List() | nodes.Tuple():
                return of_list(list(map(self._origin, node.items)))
            case nodes.Dict():
                return of_object({str(self._value(pair.key)): self._origin(pair.value) for pair in node.items})
            case nodes.Add():
                sides = [(side, self._origin(side)) for side in (node.left, node.right)]
                if any(isinstance(origin.parts, list) for _, origin in sides):
                    return of_list([part for side, origin in sides for part in origin.elements(len(self._list(side)))])
                return union(origin for _, origin in sides)
            case nodes.And():
                return self._origin(node.right if self._value(node.left) else node.left)
            case nodes.Or():
                return self._origin(node.left if self._value(node.left) else node.right)
            case nodes.CondExpr():
                return self._origin(node.expr1 if self._value(node.test) else node.expr2)
            case nodes.If():
                return self._all(next((way.body for way in (node, *node.elif_) if self._value(way.test)), node.else_))
            case nodes.For():
                return self._looped(node)
            case nodes.Assign(node=nodes.Call(node=nodes.Name(name="namespace"))):
                return None
            case nodes.Assign(target=nodes.Name(name=name)):
                origin, value = self._origin(node.node), self._value(node.node)
                self.local, self.scope = self.local | {name: origin}, within(self.scope, {name: value})
                return NONE
        return None

    def _part(self, origin: ValueOrigin, key: nodes.Expr) -> ValueOrigin:
        if origin.parts is None:
            return origin
        if isinstance(key, nodes.Slice) and isinstance(origin.parts, list):
            bounds = map(self._value, (key.start, key.stop, key.step))
            indexes = need_list(cut(list(range(len(origin.parts))), *bounds))
            return of_list(self.kept(origin.parts, [origin.parts[at] for at in indexes]))
        at = self._value(key)
        if isinstance(origin.parts, list) and isinstance(at, int):
            return (
                self.kept(origin.parts, [origin.parts[at]])[0] if -len(origin.parts) <= at < len(origin.parts) else NONE
            )
        return origin.field(str(at))

    def _filtered(self, node: nodes.Filter) -> ValueOrigin | None:
        origin = self._indexable(node.node) if node.name in OF_LISTS else self._origin(node.node)
        if node.name == "truncate":
            return self._shortened(node, origin)
        if node.name == "regex_find" and len(origin.items) > 1:
            every = nodes.Filter(node.node, "regex_find_all", node.args, node.kwargs, None, None)
            return self.first_match(self._value(node.node), self._list(every), ValueOrigin(origin.items))
        if node.name == "regex_replace" and self._is_whole(origin) and not self.is_judged:
            left = self._shortened(node, origin)
            return origin if left == uncertain(origin) else left  # it may only have hidden each row's key
        if not isinstance(origin.parts, list):
            return union([origin, self._all(node.iter_child_nodes(exclude=("node",)))])
        if node.name in ONE_FOR_ONE:
            return origin
        if node.name == "get" and len(node.args) == 1:
            return self._part(origin, node.args[0])
        if node.name not in OF_LISTS:
            return None
        before, apply = self._list(node.node), FILTERS[node.name].apply
        origins, arguments = origin.elements(len(before)), list(map(self._value, node.args))
        named = {str(pair.key): self._value(pair.value) for pair in node.kwargs}
        if node.name == "flatten":
            return flattened(before, origins)
        if node.name in ("first", "last", "reverse", "batch"):  # applied to indexes, so that equal rows stay distinct
            found = _at(origins, apply(list(range(len(before))), *arguments, **named))
            return self.kept(origins, [found])[0] if node.name in CHOOSING_ONE else found
        if node.name == "unique":
            settings = dict(zip(("ignore_case", "attribute"), arguments, strict=False)) | named
            cells = FILTERS["column"].apply(before, settings["attribute"]) if settings.get("attribute") else before
            origins = with_duplicates(comparing.keys(cells, bool(settings.get("ignore_case"))), origins)
        after = apply(before, *arguments, **named)
        if node.name in CHOOSING:
            chosen = reordered(before, origins, after)
            return of_list(chosen if node.name == "unique" else self.kept(origins, chosen))
        return NONE if after is None else self.kept(origins, reordered(before, origins, [after]))[0]

    def _looped(self, node: nodes.For) -> ValueOrigin | None:
        can_choose = node.test or any(node.find_all((nodes.If, nodes.CondExpr)))
        origin = self._indexable(node.iter) if can_choose else self._origin(node.iter)
        if not (isinstance(node.target, nodes.Name) and (can_choose or self._all(node.body).items)):
            return None
        name, rows = node.target.name, each(self._value(node.iter))
        parts = origin.elements(len(rows))
        rounds = [
            replace(self, is_one_row=part.parts is None).given({name: row}, {name: part})
            for row, part in zip(rows, parts, strict=True)
        ]
        rounds = [one for one in rounds if node.test is None or one._value(node.test)]
        carried = []
        for at, one in enumerate(rounds):
            loop: Json = {"index": at + 1, "index0": at, "first": at == 0, "last": at + 1 == len(rounds)}
            carried.append(one.given({"loop": loop}, {})._all(node.body))
        return union(self.kept(parts, carried)) if rounds else self._all(node.else_)

    def _value(self, node: nodes.Node | None) -> Json:
        return None if node is None else prepare_expression(node)(self.scope)

    def _list(self, node: nodes.Node | None) -> list[Json]:
        return need_list(self._value(node))


def flattened(values: list[Json], origins: list[ValueOrigin]) -> ValueOrigin:
    pairs = zip(values, origins, strict=True)
    return of_list(
        [part for value, of in pairs for part in (of.elements(len(value)) if isinstance(value, list) else [of])]
    )


def _is_count_or_test(node: nodes.Node) -> bool:
    if isinstance(node, nodes.Filter):
        return node.name in ("length", "count")
    return isinstance(node, nodes.Test | nodes.Compare | nodes.Not)


def _at(origins: list[ValueOrigin], indexes: Any) -> ValueOrigin:
    if isinstance(indexes, list):
        return of_list([_at(origins, at) for at in indexes])
    return NONE if indexes is None else origins[indexes]


@lru_cache(maxsize=1_024)
def _tree(template: str) -> nodes.Template:
    try:
        return parse_template(template)
    except (TemplateSyntaxError, RecursionError):  # the step itself reports this
        return nodes.Template([])
