import json
from datetime import UTC, datetime

import pytest

from hub.importers.formats import detect
from hub.importers.formats.transcript import Fact
from tests.formats.files import file, read, warned

MEMORY = {
    "id": "m1",
    "memory": "Uses pnpm",
    "metadata": None,
    "role": "user",
    "user_id": "ann",
    "agent_id": "builder",
    "created_at": "2025-06-14T06:00:00-07:00",
    "expiration_date": "2026-01-01",
}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("dump", [MEMORY, [MEMORY], {"results": [MEMORY]}, [{"results": [MEMORY]}]])
def test_every_shape_gives_the_fact(dump, indent):
    upload = file(json.dumps(dump, indent=indent))
    times = datetime(2025, 6, 14, 13, tzinfo=UTC), datetime(2026, 1, 1, tzinfo=UTC)
    assert detect(upload).name == "mem0"
    assert read(upload) == ([Fact("m1", "Uses pnpm", "ann", *times)], [])


def test_facts_without_ids_are_known_by_their_text_and_user():
    found, _ = read([{"text": "A"}, {"content": "A"}, {"memory": "A", "user_id": 7}, {"text": "B"}])
    assert found[0] == found[1]
    assert len({fact.id for fact in found}) == 3
    assert found[2].user_id == "7"


def test_facts_that_cannot_be_kept_are_named():
    found, warnings = read([MEMORY, {"id": "2"}, MEMORY | {"expiration_date": "01/02/2026"}])
    assert len(found) == 1
    assert warnings == [
        "Skipped, a memory without text: item 2.",
        "Skipped, a memory whose expiry date is unreadable: item 3.",
    ]


@pytest.mark.parametrize(
    ("dump", "sign"),
    [
        ({"results": [MEMORY] * 20}, "exactly 20"),
        ({"count": 150, "next": "?page=2", "results": [MEMORY]}, "1 of 150"),
        ({"results": [MEMORY], "next": "?page=2"}, "next page"),
    ],
)
def test_a_dump_that_looks_partial_says_so(dump, sign):
    [warning] = warned(dump)
    assert sign in warning


def test_all_pages_together_are_whole():
    pages = [{"count": 20, "next": more, "results": [MEMORY] * 10} for more in ("?page=2", None)]
    assert warned(*pages) == warned(pages) == []


def test_the_messages_that_a_memory_came_from_do_not_replace_it():
    assert read(MEMORY | {"messages": [{"role": "user", "content": "Hi"}]}) == read(MEMORY)


def test_a_user_id_with_a_point_is_still_someones():
    assert read(MEMORY | {"user_id": 7.0})[0][0].user_id == "7"


def test_an_expiry_may_be_far_off_but_is_no_number_of_days():
    [fact], [warning] = read([MEMORY | {"expiration_date": each} for each in ("9999-12-31", 30)])
    assert (fact.expires.year, "unreadable: item 2" in warning) == (9999, True)
