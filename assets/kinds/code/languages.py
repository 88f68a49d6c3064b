"""Which files a code graph takes, by their names."""

from pathlib import PurePosixPath

_ENDINGS = {
    "python": "py pyi pyw",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "vue": "vue",
    "go": "go",
    "java": "java",
    "rust": "rs",
    "c": "c h",
    "cpp": "cc cpp cxx c++ hh hpp hxx h++",
    "csharp": "cs",
    "ruby": "rb rake",
    "php": "php",
}
_BY_ENDING = {f".{one}": name for name, endings in _ENDINGS.items() for one in endings.split()}

# Files with no symbols that say where imports lead.
PROJECT = "project"
_PROJECT_FILES = ("package.json", "tsconfig*.json", "jsconfig.json", "go.mod", "Cargo.toml")


def language_of(path: str) -> str:
    """Empty for a file that is no source."""
    file = PurePosixPath(path)
    if found := _BY_ENDING.get(file.suffix.lower()):
        return found
    return PROJECT if any(map(file.match, _PROJECT_FILES)) else ""
