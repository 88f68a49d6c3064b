"""Git's rules for the files that it ignores. They match bytes, as git does."""

import functools
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

GITIGNORE = ".gitignore"

_NAMED = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_MEMBER = r"\[:[^\]]*:\]|\\.|[^\]\\]"
_TOKEN = re.compile(rf"\*+|\\.|\[(?>[!^]?)(?>\]|{_MEMBER})(?>(?:{_MEMBER})*)\]|.", re.DOTALL)
_IN_SET = re.compile(r"\[:([^\]]*):\]|(\\.|.)(?:-(\\.|.))?", re.DOTALL)
_UNPADDED = re.compile(r"(?>(?:\\.|[^ ]| ++(?=.))*)", re.DOTALL)
_NOTHING = "(?!)"
_LONGEST = 4096  # no path is longer


def _set(token: str) -> str:
    negated = token[1] in "!^"
    members = ""
    for name, first, last in _IN_SET.findall(token[1 + negated : -1]):
        if not first and name not in _NAMED:
            return _NOTHING
        ranged = f"-{re.escape(last[-1])}" if last and first[-1] <= last[-1] else ""
        members += re.escape(first[-1]) + ranged if first else _NAMED[name]
    return f"(?!/)[{'^' * negated}{members}]"


def _character(token: str) -> str:
    if token in ("[", "\\"):  # left open
        return _NOTHING
    if token.startswith("["):
        return _set(token)
    return "[^/]" if token == "?" else re.escape(token[-1])


def _joined(runs: list[str], gap: str) -> str:
    """A run between two gaps takes its first match and keeps it, so no pattern takes long."""
    if len(runs) == 1:
        return runs[0]
    return runs[0] + "".join(f"(?>{gap}?{run})" for run in runs[1:-1]) + gap + runs[-1]


def _name(tokens: list[str]) -> str:
    runs = [""]
    for token in tokens:
        if token.startswith("*"):
            runs.append("")
        else:
            runs[-1] += _character(token)
    return _joined(runs, "[^/]*") + "/"


def _expression(pattern: str) -> str:
    """For a path with a slash after it."""
    names: list[list[str]] = [[]]
    for token in _TOKEN.findall(pattern.removeprefix("/") if "/" in pattern else f"**/{pattern}"):
        if token in ("/", "\\/"):
            names.append([])
        else:
            names[-1].append(token)
    runs = [""]
    for number, tokens in enumerate(names, 1):
        if len(tokens) == 1 and tokens[0].startswith("**"):
            runs.append("[^/]+/" if number == len(names) else "")
        else:
            runs[-1] += _name(tokens)
    return _joined(runs, "(?:[^/]+/)*")


def _patterns(data: bytes) -> Iterator[str]:
    for line in data.removeprefix(b"\xef\xbb\xbf").decode("latin-1").split("\n"):
        found = _UNPADDED.match(line.removesuffix("\r"))
        if found and found[0].strip("!/") and line[0] != "#" and len(line) <= _LONGEST:
            yield found[0]


class RuleFile:
    def __init__(self, folder: str, data: bytes, any_case: bool = False) -> None:
        """`folder` is where its patterns start: empty, or with a slash at its end."""
        self._folder, flags = folder, re.IGNORECASE | re.ASCII if any_case else 0
        self._rules = [
            (
                re.compile(_expression(one.removeprefix("!").removesuffix("/")), flags),
                one.endswith("/"),
                not one.startswith("!"),
            )
            for one in _patterns(data)
        ][::-1]

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """That of the last pattern to match."""
        below = f"{path[len(self._folder) :]}/".encode(errors="surrogateescape").decode("latin-1")
        for pattern, only_folders, ignores in self._rules:
            if (is_folder or not only_folders) and pattern.fullmatch(below):
                return ignores
        return None


@dataclass(frozen=True)
class Rules:
    """Those in force in one folder."""

    files: tuple[RuleFile, ...] = ()  # the strongest first
    ignored: bool = False  # the folder itself, in which nothing can be taken back

    def ignores(self, path: str, is_folder: bool) -> bool:
        if self.ignored:
            return True
        verdicts = (file.verdict(path, is_folder) for file in self.files)
        return next((verdict for verdict in verdicts if verdict is not None), False)

    def inside(self, folder: str, data: bytes, any_case: bool = False) -> "Rules":
        """For a folder in this one, with the content of its own file of rules."""
        if folder and self.ignores(folder.removesuffix("/"), is_folder=True):
            return Rules(ignored=True)
        return Rules((RuleFile(folder, data, any_case), *self.files)) if data else self


def ignored_by(files: Mapping[str, bytes]) -> Callable[[str], bool]:
    """Tells of a file's path. `files` has each file of rules by its folder, with its slash."""

    def above(path: str) -> str:
        return path[: path.removesuffix("/").rfind("/") + 1]

    @functools.cache
    def rules_in(folder: str) -> Rules:
        outer = rules_in(above(folder)) if folder else Rules()
        return outer.inside(folder, files.get(folder, b""))

    return lambda path: bool(files) and rules_in(above(path)).ignores(path, is_folder=False)
