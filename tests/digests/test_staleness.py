"""What becomes of digest pages when their sources do not stay as they were."""

from hub.recall.models import Reason
from tests.cast import run_jobs
from tests.digests.steps import (
    ALL,
    BACKUPS,
    INDEX,
    LEDGER,
    OF_BACKUPS,
    OF_DEPLOYING,
    OF_OFFICE,
    PAGES,
    Wiki,
)
from tests.tables import tables_holding

HOURLY = "# Backups\n\nThe ledger is backed up every hour.\n"
CITING = {OF_BACKUPS, LEDGER, INDEX}
QUESTION = "Is the ledger backed up every night to cold storage?"


def _reader(wiki, path, **query):
    return wiki.caller.browser.get(f"/t/acme/assets/{wiki.id}", {"path": path, **query}).text


def test_a_changed_source_marks_what_cites_it_everywhere(wiki, owner):
    wiki.digested()
    run_jobs()
    assert "cold storage" in owner.recall(QUESTION)["context"] and wiki.stale() == {}
    assert "A model wrote this page" in _reader(wiki, OF_BACKUPS)
    version = owner.get(f"/assets/{wiki.id}")["version"]

    wiki.write("Backups.md", HOURLY)
    assert wiki.stale() == {path: [("Backups.md", "changed")] for path in CITING}
    hits = {hit["title"]: hit["stale"] for hit in owner.search("ledger", kinds=["wiki"])}
    assert (hits["Summary: Backups"], hits["Summary: Deploying"]) == (True, False)
    recalled = owner.recall(QUESTION)
    assert "cold storage" not in recalled["context"]
    trace = owner.browser.get(f"/t/acme/packs/{recalled['pack']}").text
    assert str(Reason.STALE.label) in trace
    assert "<code>Backups.md</code> has changed" in _reader(wiki, OF_BACKUPS)
    assert "Stale" not in _reader(wiki, OF_BACKUPS, version=version)
    assert owner.browser.get(f"/t/acme{wiki.url}").text.count("Backups.md</code> has changed") == 3

    owner.post(f"/assets/{wiki.id}/rollback", {"version": version})
    assert wiki.stale() == {}


def test_a_bound_wiki_brings_no_stale_page(reviewer, agent, admin, model):
    wiki = Wiki(reviewer, visibility="team").digested()
    admin.put(f"/agents/Builder/bindings/{wiki.id}", {"mode": "always"})
    wiki.write("Backups.md", HOURLY)
    context = agent.recall("Hello", budget_tokens=4000)["context"]
    assert "Summary: Office" in context and "cold storage" not in context


def test_the_pages_of_a_removed_source_are_proposed_for_removal_once(wiki):
    wiki.digested().remove("Backups.md")
    assert wiki.stale() == {path: [("Backups.md", "removed")] for path in CITING}
    proposed = wiki.run()
    assert {path: text is None for path, text in proposed.items()} == {
        OF_BACKUPS: True,
        LEDGER: True,
        INDEX: False,
    }
    wiki.decide("reject")
    assert wiki.run() == {}


def test_what_the_digest_removed_comes_back_with_its_source(wiki):
    wiki.digested().remove("Backups.md")
    wiki.digested().write("Backups.md", PAGES["Backups.md"])
    assert set(wiki.run()) == CITING


def test_what_quotes_a_withdrawn_source_is_withdrawn_with_it(wiki, owner):
    source, summary = wiki.digested().memory("Backups.md"), wiki.memory(OF_BACKUPS)
    owner.delete(source)
    assert wiki.stale() == {path: [("Backups.md", "withdrawn")] for path in CITING}
    assert not CITING & set(wiki.live())
    owner.post(f"{summary}/restore", status=409)
    owner.post(f"{source}/restore")
    assert set(wiki.live()) >= ALL and wiki.stale() == {}

    owner.delete(source)
    wiki.digested()
    assert "Backups" not in wiki.live()[INDEX].text
    owner.post(f"{source}/restore")
    wiki.digested()
    assert set(wiki.live()) >= ALL and wiki.stale() == {} and "Backups" in wiki.live()[INDEX].text


def test_a_waiting_page_cannot_be_approved_once_its_source_is_withdrawn(wiki, owner):
    wiki.run()
    owner.delete(wiki.memory("Backups.md"))
    owner.post(f"/proposals/{wiki.status()['proposals'][0]}/approve", status=409)
    assert set(wiki.run()) == {OF_DEPLOYING, OF_OFFICE, INDEX}


def test_a_purge_erases_all_that_quoted_the_source(wiki, owner):
    wiki.digested().write(OF_BACKUPS, move_to="Kept.md")
    wiki.write("Guides/Deploying.md", "# Deploying\n\nThe ledger is deployed on Mondays.\n")
    wiki.run()
    owner.delete(wiki.memory("Backups.md") + "?purge=true")
    assert tables_holding("cold storage") == set()
    assert set(wiki.live()) == {"Guides/Deploying.md", "Office.md", OF_DEPLOYING, OF_OFFICE}
    assert set(wiki.run()) == {OF_DEPLOYING, INDEX}


def test_a_source_that_was_moved_still_takes_its_digest_along(wiki, owner):
    def sync(path):
        pages = {"v/Office.md": PAGES["Office.md"], f"v/{path}": PAGES["Backups.md"]}
        owner.upload(pages, asset=wiki.id, prune=True)

    wiki.digested()
    sync("Backups.md"), sync("Old/Backups.md")
    wiki.write("Old/Backups.md", HOURLY, move_to="Older/Backups.md")
    source = wiki.memory("Older/Backups.md")
    owner.delete(source)
    assert not CITING & set(wiki.live())
    owner.delete(f"{source}?purge=true")
    assert tables_holding("cold storage") == set()


def test_a_page_with_the_same_text_keeps_its_own_summary(owner, model):
    wiki = Wiki(owner, dict.fromkeys(("Backups.md", "Copy.md"), PAGES["Backups.md"])).digested()
    owner.delete(wiki.memory("Copy.md") + "?purge=true")
    assert set(wiki.live()) == {"Backups.md", OF_BACKUPS}


def test_a_purged_digest_page_is_not_written_again(wiki, owner):
    owner.delete(wiki.digested().memory(OF_OFFICE) + "?purge=true")
    assert "assets_reading" not in tables_holding("canteen")
    assert set(wiki.run()) == {INDEX}


def test_sharing_leaves_out_what_tells_of_private_history(wiki, owner, reviewer, teammate):
    wiki.digested().write("Backups.md", HOURLY)
    wiki.write(OF_OFFICE, "# Lunch\n\nAsk Rita.\n", move_to="Lunch.md")
    wiki.write("Office.md", "# Office\n\nLunch is at one.\n")
    reviewer.approve(owner.patch(f"/assets/{wiki.id}", {"visibility": "team"}))
    assert "canteen" not in str(teammate.get(wiki.memory("Lunch.md")))
    assert not any(BACKUPS in hit["text"] for hit in teammate.search(QUESTION))
    assert not CITING & set(wiki.live()) and set(wiki.run()) == CITING | {OF_OFFICE}


def test_a_summary_keeps_its_sources_scope(wiki, owner):
    wiki.digested()
    owner.patch(wiki.memory("Backups.md"), {"scope": {"environment": "staging"}})
    assert wiki.stale()[OF_BACKUPS] == [("Backups.md", "rescoped")]
    live = wiki.digested().live()
    assert live[OF_BACKUPS].environment == "staging"
    assert LEDGER not in live and "Backups" not in live[INDEX].text


def test_the_panel_runs_it_and_shows_each_statement_beside_its_quote(wiki, owner):
    assert owner.browser.post(f"/t/acme{wiki.url}/start").status_code == 303
    assert "The model is reading" in owner.browser.get(f"/t/acme{wiki.url}").text
    run_jobs()
    wiki.write("Backups.md", HOURLY)
    page = owner.browser.get(f"/t/acme/review/{wiki.status()['proposals'][0]}").text
    assert f'{BACKUPS}</p><blockquote class="text small">{BACKUPS}</blockquote>' in page
    assert "?path=Guides/Deploying.md#h-rolling-back" in page
    assert page.count("Stale already") == 3
