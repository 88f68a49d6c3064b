"""One call of a tool: who makes it, and its arguments, read as REST reads them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

from assets.models import Asset
from assets.scopes import Scope, from_root, is_absolute, normalise_repo, same_repo
from hub.accounts.actors import Actor
from hub.api.errors import first_fault
from hub.api.shapes.fields import Input, ScopeIn
from hub.errors import Invalid
from hub.text.secrets import mask
from hub.tools.definitions import Data, Param
from hub.tools.registry import call_tool

CALLER = "hub.caller"  # its key in the ASGI scope
EVERYWHERE = "*"  # as `repo`, it sets the header's aside
LONGEST = 100_000  # characters of a string


@dataclass(frozen=True)
class Caller:
    actor: Actor
    # From headers, for calls that state none.
    repo: str = ""
    branch: str = ""
    task: str = ""


def validated(shape: type[Input], given: Mapping[str, object]) -> Data:
    serializer = shape(data=dict(given))
    if not serializer.is_valid():
        fault = first_fault(serializer.errors)
        raise Invalid(fault.message.removeprefix("scope."))
    return dict(serializer.validated_data)


@dataclass(frozen=True)
class Call:
    caller: Caller
    arguments: Data

    @property
    def actor(self) -> Actor:
        return self.caller.actor

    @property
    def task(self) -> str:
        return self.string("task") or self.caller.task

    def string(self, name: str, required: bool = False) -> str:
        param = Param(name, "string", "", required, default="", maximum=LONGEST)
        return str(param.read(self.arguments.get(name))).strip()

    def flag(self, name: str) -> bool:
        return bool(Param(name, "boolean", "").read(self.arguments.get(name)))

    def ask(self, asset: Asset | None, tool: str, **params: object) -> Data:
        """A tool of the registry."""
        return call_tool(self.actor, asset, tool, {"task": self.task} | params)

    def _repo(self, stated: str, default: str) -> str:
        """A short name or a folder gives way to the header's remote, if it names the same."""
        if stated == EVERYWHERE or not stated:
            return "" if stated else default
        remote, folder = normalise_repo(self.caller.repo), is_absolute(stated) or stated == "."
        name = stated.replace("\\", "/").rstrip("/").rpartition("/")[2] if folder else stated
        if remote and (name == "." or same_repo(normalise_repo(name), remote)):
            return remote if folder else max(remote, normalise_repo(stated), key=len)
        if folder:
            raise Invalid(
                "repo: That is a folder. Give what `git remote get-url origin` prints, "
                "or a name such as acme/shop, or leave it out."
            )
        return stated

    def scope(self, default_repo: bool = True, default_branch: bool = True) -> Scope:
        """From arguments such as `repo`, or from a `scope` as REST takes it."""
        nested = self.arguments.get("scope")
        merged = replace(
            self, arguments=(nested if isinstance(nested, dict) else {}) | self.arguments
        )
        given = {field.name: merged.string(field.name) for field in fields(Scope)}
        given["repo"] = self._repo(given["repo"], self.caller.repo if default_repo else "")
        repo, own = normalise_repo(given["repo"]), normalise_repo(self.caller.repo)
        if default_branch and repo == own:
            given["branch"] = given["branch"] or self.caller.branch
        scope: Scope = validated(_Scoped, {"scope": given})["scope"]
        if is_absolute(given["path"]):  # from a model, a first slash means the machine's root
            return replace(scope, path=from_root(mask(given["path"]), repo or own))
        return scope


class _Scoped(Input):
    scope = ScopeIn()
