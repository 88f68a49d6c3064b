"""The names of the public surface, by part. A part that ends in `needs` lists what a caller must
give, and so may never grow; any other may never shrink."""

import dataclasses
import inspect
import json

from django.test import Client as Browser
from django.urls import get_resolver

from hub.client import Client, results
from hub.mcp import catalogue
from hub.operator.doctor.variables import SETTINGS
from hub.proxy.routes import ROUTES
from hub.tools import registry
from tests.surface.commands import leaves, real_parser

NEEDS = " needs"


def fields(schema, document, prefix="", inside=()):
    """Each field's path and type, such as `items.id:string`, and each choice, as `mode=always`."""
    if reference := schema.get("$ref"):
        if reference not in inside:
            named = document["components"]["schemas"][reference.rpartition("/")[2]]
            yield from fields(named, document, prefix, (*inside, reference))
        return
    if prefix and isinstance(kind := schema.get("type"), str):
        yield f"{prefix}:{kind}"
    yield from (f"{prefix}={choice}" for choice in schema.get("enum", ()) if choice)
    for name, inner in schema.get("properties", {}).items():
        yield from fields(inner, document, f"{prefix}.{name}".lstrip("."), inside)
    others = [inner for key in ("allOf", "oneOf", "anyOf") for inner in schema.get(key, ())]
    for inner in [*others, *filter(None, [schema.get("items")])]:
        yield from fields(inner, document, prefix, inside)


def _required(schema, document):
    if reference := schema.get("$ref"):
        schema = document["components"]["schemas"][reference.rpartition("/")[2]]
    return schema.get("required", [])


def _schemas(message):
    return [one.get("schema", {}) for one in message.get("content", {}).values()]


def _rest():
    document = json.loads(Browser().get("/api/v1/openapi.json", HTTP_HOST="localhost").content)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            label = f"{method.upper()} {path}"
            query = [one for one in operation.get("parameters", ()) if one["in"] == "query"]
            bodies = _schemas(operation.get("requestBody", {}))
            bodies.append({"properties": {one["name"]: one["schema"] for one in query}})
            needed = [one["name"] for one in query if one.get("required")]
            yield f"{label} takes", [name for body in bodies for name in fields(body, document)]
            yield label + NEEDS, needed + [n for body in bodies for n in _required(body, document)]
            for status, answer in operation["responses"].items():
                if status.startswith("2"):
                    given = [name for one in _schemas(answer) for name in fields(one, document)]
                    yield f"{label} gives {status}", given


def _other_routes():
    [adapters] = [one for one in get_resolver().url_patterns if "hub.compat" in repr(one)]

    def paths(patterns):
        for one in patterns:
            for rest in paths(one.url_patterns) if hasattr(one, "url_patterns") else [""]:
                yield f"{one.pattern}{rest}"

    yield "adapters", paths(adapters.url_patterns)
    yield "proxy", [route.path for route in ROUTES]


def _tools():
    listed = [(f"MCP {tool.name}", tool.listed()["inputSchema"]) for tool in catalogue.TOOLS]
    for label, schema in listed:
        yield f"{label} takes", fields(schema, {})
        yield label + NEEDS, _required(schema, {})
    for tool in registry.TOOLS:
        label = f"tool {tool.kind or 'team'} {tool.name}"
        yield f"{label} takes", [param.name for param in tool.params]
        yield label + NEEDS, [param.name for param in tool.params if param.required]


def _commands():
    for words, leaf in leaves(real_parser()).items():
        label = " ".join(["memory-hub", *words])
        choices = [f"{one.dest}={choice}" for one in leaf._actions for choice in one.choices or ()]
        yield f"{label} takes", [*leaf._option_string_actions, *choices]
        yield label + NEEDS, [one.dest for one in leaf._actions if one.required]
    yield "settings", SETTINGS.split()


def _python():
    for name, method in inspect.getmembers(Client, inspect.isfunction):
        if name == "__init__" or not name.startswith("_"):
            _self, *given = inspect.signature(method).parameters.values()
            places = [
                f"{place}={one.name}"
                for place, one in enumerate(given)
                if one.kind != one.KEYWORD_ONLY
            ]
            yield f"Client.{name} takes", [*places, *(one.name for one in given)]
            yield f"Client.{name}{NEEDS}", [one.name for one in given if one.default is one.empty]
    for name, kind in inspect.getmembers(results, dataclasses.is_dataclass):
        if not name.startswith("_"):
            yield f"results.{name}", [field.name for field in dataclasses.fields(kind)]


def surface():
    parts = (_rest, _other_routes, _tools, _commands, _python)
    return {label: set(names) for part in parts for label, names in part()}


def written(names):
    return "".join(" ".join([f"{label}:", *sorted(names[label])]) + "\n" for label in sorted(names))


def parsed(text):
    lines = (f"{line} ".partition(": ") for line in text.splitlines())
    return {label: set(names.split()) for label, _colon, names in lines}


def breaks(released, today):
    for label, names in released.items():
        if label not in today:
            yield f"{label}: gone"
        elif label.endswith(NEEDS):
            yield from (f"{label}: now also {name}" for name in sorted(today[label] - names))
        else:
            yield from (f"{label}: no longer {name}" for name in sorted(names - today[label]))
