"""Digest pages in a pack, beside their sources."""

import pytest

from hub.recall.models import Pack, Reason
from tests.cast import run_jobs
from tests.digests.steps import LEDGER, OF_BACKUPS, Wiki

PORT = "The Ledger service listens on port 6543."
QUESTION = "Which port does Ledger use?"
PAGES = {
    "Backups.md": f"# Ledger\n\n{PORT}\n",
    "Owners.md": "# Owners\n\nThe ledger belongs to the payments team.\n",
}


@pytest.fixture
def wiki(owner, model):
    wiki = Wiki(owner, PAGES).digested()
    run_jobs()
    return wiki


def test_a_fact_comes_once_and_from_its_source(wiki, owner):
    recalled, live = owner.recall(QUESTION), wiki.live()
    assert recalled["context"].count(PORT) == 1
    assert recalled["items"][0]["id"] == live["Backups.md"].entry_id
    left_out = Pack.objects.get(pk=recalled["pack"]).left_out
    repeats = {row["revision"]: row["other"] for row in left_out if row["reason"] == "duplicate"}
    assert repeats == {live[path].pk: live["Backups.md"].pk for path in (LEDGER, OF_BACKUPS)}
    assert (
        str(Reason.DUPLICATE.label) in owner.browser.get(f"/t/acme/packs/{recalled['pack']}").text
    )


def test_what_a_person_added_to_a_digest_page_is_no_repeat(wiki, owner):
    wiki.write(LEDGER, f"# Ledger\n\n{PORT} On staging, Ledger uses port 7654.\n")
    wiki.decide("approve")
    run_jobs()
    assert "7654" in owner.recall(QUESTION)["context"]


def test_a_concept_page_stays_for_what_no_source_in_the_pack_says(owner, model):
    filler = "Lunch is served in the canteen at noon, and tea at four\n" * 14
    other = "The Ledger replica listens on port 7654."
    wiki = Wiki(owner, PAGES | {"Owners.md": f"# Office\n\n{filler}\n{other}\n"}).digested()
    run_jobs()
    recalled = owner.recall(QUESTION)
    assert recalled["context"].count(other) == 1
    assert recalled["items"][0]["id"] == wiki.live()["Backups.md"].entry_id
