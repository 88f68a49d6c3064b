"""A program written against a release finds every name that it used."""

import pytest

from tests.surface.names import breaks, parsed, surface, written
from tests.surface.record import RELEASES


@pytest.fixture(scope="module")
def today():
    return surface()


def test_no_released_name_is_gone_and_nothing_more_is_required(today):
    found = {
        path.stem: list(breaks(parsed(path.read_text()), today)) for path in RELEASES.iterdir()
    }
    assert "0.1.0" in found
    assert not any(found.values()), found


def test_a_break_is_noticed_and_an_addition_is_not(today):
    recall = "POST /api/v1/recall"
    later = today | {
        f"{recall} gives 200": today[f"{recall} gives 200"] - {"items.why:string"} | {"new:string"},
        f"{recall} needs": {"session"},
        "POST /api/v1/capture messages needs": {"role", "id"},
        "POST /api/v1/new needs": {"name"},
    }
    del later["Client.recall takes"]
    assert sorted(breaks(parsed(written(today)), later)) == [
        "Client.recall takes: gone",
        "POST /api/v1/capture messages needs: now also id",
        f"{recall} gives 200: no longer items.why:string",
        f"{recall} needs: now also session",
    ]
