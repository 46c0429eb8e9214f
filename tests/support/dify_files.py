"""Small Dify files, written in a few lines. A selector is written with dots."""

import yaml

from builder.workflow_loader import open_text


def node(id, type, inside=None, **data):
    placed = {"id": id, "type": "custom", "position": {"x": 10, "y": 20}, "data": {"type": type, "title": id, **data}}
    return placed | ({"parentId": inside} if inside else {})


def bound(**selectors):
    return [{"variable": name, "value_selector": path.split(".")} for name, path in selectors.items()]


def start(**types):
    """Each input's type, or its whole definition."""
    fields = ({"type": one} if isinstance(one, str) else one for one in types.values())
    variables = [
        {"variable": name, "label": name, "required": True, **one} for name, one in zip(types, fields, strict=True)
    ]
    return node("start", "start", variables=variables)


def end(id="end", **selectors):
    return node(id, "end", outputs=bound(**selectors))


def template(id, text, inside=None, **selectors):
    return node(id, "template-transform", inside, template=text, variables=bound(**selectors))


def code(id, returned, type, reads=None, inside=None, **data):
    """Its one output is `r`."""
    source = f"def main({', '.join(reads or ())}):\n    return {{'r': {returned}}}\n"
    settings = {"code": source, "variables": bound(**reads or {}), "outputs": {"r": {"type": type}}}
    return node(id, "code", inside, **{"code_language": "python3"} | settings | data)


def holds(path, operator, value=None):
    return {"variable_selector": path.split("."), "comparison_operator": operator, "value": value}


def if_else(id, *conditions, inside=None, joiner="and"):
    return node(
        id, "if-else", inside, cases=[{"case_id": "true", "logical_operator": joiner, "conditions": list(conditions)}]
    )


def assign(id, *items, inside=None):
    """Each item is a variable, an operation and a value. A tuple is a selector, and so is none."""
    written = [
        {
            "variable_selector": path.split("."),
            "operation": operation,
            "input_type": "variable" if value is None or isinstance(value, tuple) else "constant",
            "value": list(value) if isinstance(value, tuple) else value,
        }
        for path, operation, value in items
    ]
    return node(id, "assigner", inside, version="2", items=written)


def container(id, type, inside=None, **data):
    return [node(id, type, inside, start_node_id=f"{id}0", **data), node(f"{id}0", f"{type}-start", id)]


def http(url, method="get", **data):
    plain = {"authorization": {"type": "no-auth"}, "headers": "", "params": "", "body": {"type": "none", "data": []}}
    return node("call", "http-request", url=url, method=method, **plain | data)


def declared(**variables):
    return [{"name": name, "value_type": type, "value": value} for name, (type, value) in variables.items()]


def document(nodes, paths=None, mode="workflow", **more):
    """`paths` are such as "start a b:true c, b:false d". Without them the nodes follow one another."""
    edges = []
    for path in (paths or " ".join(one["id"] for one in nodes)).split(","):
        stops = [stop.partition(":") for stop in path.split()]
        edges += [
            {"source": source, "sourceHandle": handle or "source", "target": stops[at + 1][0]}
            for at, (source, _, handle) in enumerate(stops[:-1])
        ]
    workflow = {"graph": {"nodes": nodes, "edges": edges}, **more}
    return {"app": {"name": "Probe", "mode": mode}, "kind": "app", "version": "0.3.1", "workflow": workflow}


def dify(*parts, **more):
    return yaml.safe_dump(document(*parts, **more), allow_unicode=True)


def ending(app, text, **inputs):
    """The status and outputs of a real run."""
    workflow = open_text(text, "a.yml", lambda: app.connections).workflow
    run = app.engine.execute(app.engine.start(workflow, inputs).run_id)
    return run.status, run.outputs
