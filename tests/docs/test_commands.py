"""Every command line in the manual is one that the program takes, and the list of them is whole."""

import re
import shlex

import pytest

from hub.client.connecting.clients import CLIENTS
from tests.docs.pages import PAGES, PROJECT, REFERENCE, blocks, spans
from tests.surface.commands import leaves, real_parser

COMMAND = re.compile(r"(?:^|[\s(])(memory-hub|make)(?:\.pyz?)? ([^#|)&;\n]+)")
STAND_INS = {"CLIENT": "codex", "NAME": "codex", "ROLE": "member", "TIME": "1h"}


@pytest.fixture(scope="module")
def parser():
    return real_parser()


def lines(program, pages=PAGES):
    """The words after it, and whether they are in a block, where a command must be complete."""
    for page in pages:
        texts = [(span, False) for span in spans(page)]
        texts += [(block.text, True) for block in blocks(page) if block.language == "sh"]
        for text, whole in texts:
            for name, rest in COMMAND.findall(text.replace("$(date +%F)", "DATE")):
                if name == program and not rest.startswith("$"):  # the name of an MCP server
                    yield shlex.split(re.sub(r"[\[\]]", "", rest)), whole


def is_taken(parser, words, whole):
    words = [STAND_INS.get(word, word) for word in words]
    if words[0] == "manage":
        return True  # the rest is Django's
    if words[0] == "hook":  # it has no parser, so that it starts fast
        return words[1:] in [[], ["status"], ["flush"], *([name] for name in CLIENTS)]
    if not whole and (tuple(words) in leaves(parser) or words == ["COMMAND"]):
        return True  # the text only names it
    if "--undo" in words and "--check" in words:  # a synopsis, of two that exclude each other
        words.remove("--check")
    try:
        parser.parse_args(words)
    except SystemExit as ending:
        return ending.code == 0  # as after --help
    return True


def test_every_memory_hub_line_parses(parser):
    found = list(lines("memory-hub"))
    assert len(found) > 80
    assert [words for words, whole in found if not is_taken(parser, words, whole)] == []
    assert not is_taken(parser, ["import", "./vault", "--publish"], True)


def test_the_list_has_every_command_and_flag(parser):
    listed = [words for words, _ in lines("memory-hub", [REFERENCE / "commands.md"])]
    for command, leaf in leaves(parser).items():
        rows = [words for words in listed if tuple(words[: len(command)]) == command]
        flags = {flag for flag in leaf._option_string_actions if flag.startswith("--")}
        assert rows, command
        assert flags - {word for words in rows for word in words} == {"--help"}, command


def test_every_make_line_names_a_target_and_every_target_is_named():
    targets = re.search(r"^\.PHONY: (.*)", (PROJECT / "Makefile").read_text(), re.MULTILINE)[1]
    assert {words[0] for words, _ in lines("make")} == set(targets.split())
