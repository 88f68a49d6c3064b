"""The names of the public surface, by part. A part that ends in `needs` lists what a caller must
give, and so may never grow; any other may never shrink."""

import dataclasses
import inspect
import json

from django.test import Client as Browser
from django.urls import get_resolver, is_valid_path

from hub import client
from hub.client import Client, results
from hub.mcp import catalogue
from hub.mcp import door as mcp
from hub.monitoring import door as monitoring
from hub.operator.doctor.variables import SETTINGS
from hub.proxy.routes import ROUTES
from hub.tools import registry
from tests.surface.commands import leaves, real_parser
from tests.urls.walking import every_url

NEEDS = " needs"
ROOT_PATHS = ("/health", "/client/memory-hub.pyz", "/api/v1/openapi.json")


def _walk(schema, document, path="", inside=()):
    """Each part of a JSON Schema, with the path of its field."""
    if reference := schema.get("$ref"):
        if reference not in inside:
            named = document["components"]["schemas"][reference.rpartition("/")[2]]
            yield from _walk(named, document, path, (*inside, reference))
        return
    yield path, schema
    for name, inner in schema.get("properties", {}).items():
        yield from _walk(inner, document, f"{path}.{name}".lstrip("."), inside)
    others = [inner for key in ("allOf", "oneOf", "anyOf") for inner in schema.get(key, ())]
    for inner in [*others, *filter(None, [schema.get("items")])]:
        yield from _walk(inner, document, path, inside)


def _fields(schema, document):
    """Each field's path and type, such as `items.id:string`, and each choice, as `mode=always`."""
    for path, part in _walk(schema, document):
        if path and isinstance(kind := part.get("type"), str):
            yield f"{path}:{kind}"
        yield from (f"{path}={choice}" for choice in part.get("enum", ()) if choice)


def _input(label, schema, document):
    yield f"{label} takes", _fields(schema, document)
    for path, part in _walk(schema, document):
        if "properties" in part:
            yield f"{label} {path}".rstrip() + NEEDS, part.get("required", ())


def _schemas(message):
    return [one.get("schema", {}) for one in message.get("content", {}).values()]


def _rest():
    document = json.loads(Browser().get("/api/v1/openapi.json", HTTP_HOST="localhost").content)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            label = f"{method.upper()} {path}"
            query = [one for one in operation.get("parameters", ()) if one["in"] == "query"]
            asked = {
                "properties": {one["name"]: one["schema"] for one in query},
                "required": [one["name"] for one in query if one.get("required")],
            }
            for schema in [asked, *_schemas(operation.get("requestBody", {}))]:
                yield from _input(label, schema, document)
            for status, answer in operation["responses"].items():
                if status.startswith("2"):
                    given = [name for one in _schemas(answer) for name in _fields(one, document)]
                    yield f"{label} gives {status}", given


def _other_routes():
    [adapters] = [one for one in get_resolver().url_patterns if "hub.compat" in repr(one)]
    yield "adapters", every_url(adapters.url_patterns)
    yield "root", [*monitoring.PATHS, *mcp.PATHS, *filter(is_valid_path, ROOT_PATHS)]
    yield "proxy", [route.path for route in ROUTES]


def _tools():
    for tool in catalogue.TOOLS:
        yield from _input(f"MCP {tool.name}", tool.listed()["inputSchema"], {})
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
    yield "hub.client", client.__all__
    yield "ClientError", vars(client.ClientError(""))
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
    found = {}
    for label, names in (one for part in parts for one in part()):
        found.setdefault(label, set()).update(names)
    return found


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
