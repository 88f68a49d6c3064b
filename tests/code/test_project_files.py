import pytest

from tests.code.steps import facts_of


def read(path, text):
    return facts_of({path: text})[path]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            "web/package.json",
            '\ufeff{"name": "web", "main": "a.js", "exports": {"import": "./b.js", "node": null}}',
            {"name": "web", "entries": ["a.js"], "exports": {".": ["./b.js"]}, "imports": {}},
        ),
        (
            "tsconfig.app.json",
            """
            { // the "app"
              "extends": ["./a", "./b,]"],
              "compilerOptions": { /* aliases */ "paths": { "@/*": ["src/*", "*/lib",], }, },
            }
            """,
            {"extends": ["./a", "./b,]"], "baseUrl": "", "paths": {"@/*": ["src/*", "*/lib"]}},
        ),
        (
            "go.mod",
            """
            // module old
            module example.com/shop // ours
            go 1.22
            """,
            {"module": "example.com/shop"},
        ),
        (
            "Cargo.toml",
            """
            [package]
            name = "my-shop"
            """,
            {"name": "my_shop", "lib": "src/lib.rs"},
        ),
    ],
)
def test_what_a_project_file_says(path, text, expected):
    assert read(path, text).extra == expected


@pytest.mark.parametrize("path", ["package.json", "tsconfig.json", "go.mod", "Cargo.toml"])
@pytest.mark.parametrize(
    "text",
    ['{"name": "a', "[1]", "[" * 5000, '{"name": 1, "compilerOptions": []}', "package = 1"],
    ids=["cut", "list", "deep", "types", "table"],
)
def test_a_broken_one_says_nothing(path, text):
    facts = read(path, text)
    assert [(one.kind, one.name) for one in facts.definitions] == [("file", path)]
    assert facts.extra == read(path, "").extra
