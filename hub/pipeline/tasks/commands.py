"""Tell what a shell command does: look, check, change files, or take a step of a procedure."""

import enum
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache


class Use(enum.Enum):
    LOOK = enum.auto()  # its failure means nothing: `grep` fails when it finds nothing
    CHECK = enum.auto()
    EDIT = enum.auto()
    ROUTINE = enum.auto()  # part of any work
    STEP = enum.auto()  # of operating, releasing or migrating something
    OTHER = enum.auto()


@dataclass(frozen=True)
class Simple:
    """One program with its arguments."""

    text: str  # with the `cd` and the pipe that lead to it, so that it can be run as it stands
    words: tuple[str, ...]  # from the program on, without what only launches it
    use: Use
    decides: bool  # whether the whole line would have failed if this had

    @property
    def shape(self) -> str:
        """The program and its subcommands, which stay the same from one run to the next."""
        shape = [self.words[0]]
        depth = 3 if self.words[0] in _DEEP else 1 if self.words[0] in _SHALLOW else 2
        for before, word in zip(self.words, self.words[1:], strict=False):
            is_value = before.startswith("-") and "=" not in before and len(shape) == 1
            if _SUBCOMMAND.fullmatch(word) and not is_value:
                shape.append(word)
            elif len(shape) > 1:
                break
        return " ".join(shape[: 3 if shape[1:2] in (["run"], ["compose"]) else depth])


_DEEP = ("aws", "gcloud", "az", "gh", "prisma")
_SHALLOW = ("pytest", "jest", "vitest", "mypy", "eslint", "psql", "pg_dump", "pg_restore", "ssh")
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9_:-]{0,30}")
_ENCLOSED = r"""[$<]\((?>(?:[^()]|\([^()]*+\))*)\)|'[^']*+'|"(?>(?:[^"\\]|\\.)*)["]"""
_TOKEN = re.compile(
    rf"""(?P<word>(?>(?:{_ENCLOSED}|[^\s;&|()'"\\]|(?<=[<>])&|&(?=>)|\\.)+))
    |(?P<joint>&&|\|\||\|&?|[;&\n])""",
    re.VERBOSE | re.DOTALL,
)
_HERE_DOCUMENT = re.compile(r"<<-?\s?['\"]?(\w++)['\"]?([^\n]*+)\n.*?(?:^\1$|\Z)", re.S | re.M)
_LAUNCHER = re.compile(
    rf"""(?:\w+=(?>(?:{_ENCLOSED}|\S)*)|sudo|time|env|nohup|do|then|npx(?:\ -y)?|bunx|uvx
    |timeout\ \S+|bundle\ exec
    |(?:uv|poetry|pipenv|pdm|hatch)\ run|(?:pnpm|yarn)\ (?:exec|dlx)|(?:ba|z)?sh(?=\ [^-])
    |\S*python[\d.]*(?:\ -m|(?=\ \S+\.py))|docker[\ -]compose\ (?:exec|run)(?:\ -\S+)*\ \S+)\ """,
    re.VERBOSE,
)
_REDIRECT = re.compile(r"[\d&]?>")
_WRITES = re.compile(r"(?:^|\s)>>?\s?(?!/dev/|/tmp/|&)\S")
_SCRIPT_WRITES = re.compile(r"""write_text\(|writeFile|\bopen\([^()\n]{1,200}['"][wa]b?['"]""")


def _use(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})(?![\w.-])", re.VERBOSE)


_TOOLS = "docker|docker-compose|podman|kubectl|helm|terraform|tofu|aws|gcloud|az|gh|systemctl"
# These tools also serve everyday work.
_CHORES = r"""gh\ (?:pr|issue|api|run|auth|repo)|kubectl\ port-forward
    |docker(?:[\ -]compose)?\ (?:down|stop|start|restart|rm|kill)"""
_USES = {
    Use.LOOK: _use(
        rf"""ls|cat|head|tail|grep|rg|find|fd|wc|pwd|cd|echo|printf|which|type|command|tree|stat|file
        |diff|less|sort|uniq|cut|awk|jq|nl|du|df|ps|lsof|date|sleep|true|set|export|source|test|\[
        |sed(?!.*\ -i)|tee|\#|for|done|if|fi|.*\ (?:--version|--help|--collect-only|--dry-run)
        |\w+=\S*
        |git\ (?:status|diff|log|show|blame|branch|grep|ls-files|rev-parse|remote)
        |(?:{_TOOLS}|npm|pip3?|alembic)(?:\ \S+){{0,3}}?\ (?:get|describe|logs|ps|ls|list|show|view
        |inspect|images|info|version|history|current|top|(?:describe|list|get)-[\w-]+
        |(?<!rollout\ )status)"""
    ),
    Use.CHECK: _use(
        r"""pytest|py\.test|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats|mypy|pyright
        |tsc|eslint|flake8|pylint|golangci-lint|ruff\ check|playwright\ test|node\ --test
        |(?:npm|pnpm|yarn|bun|deno)(?:\ run)?\ (?:test|build|lint|check|typecheck|e2e)(?::[\w:-]+)?
        |(?:cargo|go|dotnet|swift|mix|zig|flutter|bazel|rails|rake|manage\.py)
        \ (?:test|build|check|vet|clippy|nextest)|make(?:\ -j\d*)?$|cmake\ --build
        |(?:make|just|mvnw?|gradlew?)(?:\ \S+){0,3}?\ (?:tests?|check|lint|build|verify|package|ci)
        |terraform\ validate|nginx\ -t|kubectl(?:\ \S+){0,2}?\ (?:rollout\ status|wait)
        |curl(?=.*\ (?:-[a-zA-Z]{0,5}f|--fail))(?=.*(?:health|ready|ping|status))
        |(?:[\w.-]+/)*(?:run[_-]?)?(?:tests?|check|verify|smoke)(?:[_-]tests?)?\.sh"""
    ),
    Use.EDIT: _use(
        r"""(?:sed|perl)\ .*(?<=\ )-p?i\S*|patch
        |git\ (?:apply|revert|merge|rebase|cherry-pick|restore|reset\ --hard|stash)"""
    ),
    Use.STEP: _use(
        rf"""(?!{_CHORES})(?:{_TOOLS})
        |pulumi|ansible-playbook|vault|certbot|openssl|keytool|flyctl|fly|heroku|vercel
        |wrangler|serverless|alembic|flyway|liquibase|prisma|knex|sqlx|dbt|psql|pg_dump|pg_restore
        |createdb|dropdb|mysql|mysqldump|redis-cli|mongodump|mongorestore|protoc|buf|twine|rsync|scp
        |goreleaser|fastlane|bump2?version|changeset|msgfmt|xgettext|pybabel|git\ tag|build$
        |(?:npm|pnpm|yarn|cargo|poetry|uv)\ (?:publish|version)|manage\.py\ (?!shell|runserver)\w+
        |(?:make|just|rake|rails|(?:npm|pnpm|yarn)\ run)\ (?!dev|start|clean|format|fmt|install)
        [a-z][\w:-]*|(?:scripts?|bin|tools|ops|deploy)/[\w./-]+"""
    ),
    Use.ROUTINE: _use(
        rf"""git|mkdir|rm|cp|mv|touch|chmod|ln|kill|pkill|black|isort|prettier|ruff|gofmt|open|code
        |{_CHORES}
        |(?:pip3?|npm|pnpm|yarn|bun|uv|poetry|cargo|go)\ (?:install|i|ci|add|sync|fmt|get|mod|pip)
        |(?:\S*python[\d.]*|node|ruby|bash|sh)\ (?:-[ce]?|<<\S*)"""
    ),
}


def _simple(tokens: list[str], decides: bool, script_writes: bool) -> Simple:
    text = " ".join(token for token in tokens if token != "2>&1") or tokens[0]
    rest = text
    while launcher := _LAUNCHER.match(rest):
        rest = rest[launcher.end() :]
    program, *arguments = rest.split(" ")
    # Installed programs go by their name, and a project's own scripts by their path.
    program = re.sub(r"^(?:\S*/\.?bin/|\./)", "", program) or program
    words = (program, *(word for word in arguments if not _REDIRECT.match(word)))
    line = " ".join(words)
    use = next((use for use, pattern in _USES.items() if pattern.match(line)), Use.OTHER)
    if program in ("cat", "echo", "printf") and _WRITES.search(text):
        use = Use.EDIT
    if script_writes and re.fullmatch(r"\S*python[\d.]*|node", program):
        use = Use.EDIT
    return Simple(text, words, use, decides)


def _in_context(simples: list[Simple], joints: list[str]) -> Iterator[Simple]:
    folder = pipe = ""
    for simple, joint in zip(simples, [*joints, ""], strict=False):
        yield replace(simple, text=folder + pipe + simple.text)
        pipe = f"{pipe}{simple.text} | " if joint.startswith("|") and joint != "||" else ""
        if simple.words[0] == "cd":  # an absolute path is one machine's, and mostly the project
            folder = f"{folder}{simple.text} && " if re.match(r"cd [\w.]", simple.text) else ""


@lru_cache(maxsize=2000)
def read_command(command: str) -> tuple[Simple, ...]:
    writes = bool(_SCRIPT_WRITES.search(command))
    command = _HERE_DOCUMENT.sub(r"<<\1\2", command).replace("\\\n", " ").strip()
    groups: list[list[str]] = [[]]
    joints: list[str] = []  # the one after each group
    for token in _TOKEN.finditer(command):
        if token["word"]:
            groups[-1].append(token["word"])
        elif groups[-1]:
            joints.append(token["joint"])
            groups.append([])
    if not groups[-1] and joints[-1:] == [";"]:
        joints.pop()
    keeps_failure = {"&&", *(["|", "|&"] if "pipefail" in command else [])}
    if re.search(r"\bset -[a-z]{0,3}e", command):
        keeps_failure |= {";", "\n"}
    simples = []
    for at, tokens in enumerate(filter(None, groups)):
        decides = keeps_failure.issuperset(joints[at:]) and joints[at - 1 : at] != ["||"]
        simples.append(_simple(tokens, decides, writes))
    return tuple(_in_context(simples, joints))
