"""When the catalogue is behind: `make translations`, translate what is new, and make it again."""

import ast
import gettext
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from django.utils import translation

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ("hub", "assets", "reviews", "templates")
CATALOGUE = Path("locale/zh_Hans/LC_MESSAGES/django.po")
PO = ROOT / "hub" / CATALOGUE
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-#0+.\d]*[a-z%]|\{\w*\}|</?\w+>")


@dataclass
class Message:
    english: str
    plural: str | None
    chinese: str
    fuzzy: bool


def read_po(path):
    """The messages, under the keys that gettext gives them when it loads a .mo file."""
    messages = {}
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        fields = {
            name: "".join(map(ast.literal_eval, lines.splitlines()))
            for name, lines in re.findall(r'^(msg\S+) (".*(?:\n".*)*)', block, re.MULTILINE)
        }
        if not (english := fields.get("msgid")):
            continue
        key = f"{fields['msgctxt']}\x04{english}" if "msgctxt" in fields else english
        plural = fields.get("msgid_plural")
        chinese = fields["msgstr[0]" if plural else "msgstr"]
        fuzzy = bool(re.search(r"^#,.*\bfuzzy\b", block, re.MULTILINE))
        messages[(key, 0) if plural else key] = Message(english, plural, chinese, fuzzy)
    return messages


@pytest.fixture(autouse=True)
def english_afterwards():
    """A request leaves its language active in the thread, where later tests would meet it."""
    yield
    translation.deactivate()


def test_the_catalogue_has_exactly_the_marked_strings(tmp_path):
    if not shutil.which("xgettext"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("xgettext is not on PATH")
    unwanted = shutil.ignore_patterns("__pycache__", "locale")
    for name in SOURCES:
        shutil.copytree(ROOT / name, tmp_path / name, ignore=unwanted)
    (tmp_path / "locale").mkdir()
    subprocess.run(
        [sys.executable, "-m", "django", "makemessages", "--locale", "zh_Hans"],
        cwd=tmp_path,
        env={**os.environ, "DJANGO_SETTINGS_MODULE": ""},
        check=True,
    )
    assert set(read_po(tmp_path / CATALOGUE)) == set(read_po(PO))


def test_every_string_is_translated():
    assert [m.english for m in read_po(PO).values() if m.fuzzy or not m.chinese] == []


def test_translations_keep_their_placeholders():
    def placeholders(text):
        return sorted(PLACEHOLDER.findall(text))

    assert [
        message.english
        for message in read_po(PO).values()
        if placeholders(message.chinese) != placeholders(message.plural or message.english)
    ] == []


def test_the_compiled_catalogue_matches_its_source():
    with PO.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)._catalog
    del compiled[""]
    assert compiled == {key: message.chinese for key, message in read_po(PO).items()}


def test_a_page_follows_the_browsers_language(owner):
    chinese = owner.browser.get("/t/acme/library", headers={"Accept-Language": "zh-CN,zh;q=0.9"})
    assert '<html lang="zh-hans"' in chinese.text
    assert "新建记忆集" in chinese.text and "New collection" not in chinese.text
    assert "New collection" in owner.browser.get("/t/acme/library").text


def test_a_chosen_language_wins_over_the_browsers(owner):
    form = {"language": "zh-hans", "next": "/t/acme/library"}
    assert owner.browser.post("/language", form).url == "/t/acme/library"
    page = owner.browser.get("/t/acme/library", headers={"Accept-Language": "en"}).text
    assert '<html lang="zh-hans"' in page
    assert "新建记忆集" in page and "New collection" not in page
