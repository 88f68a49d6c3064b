"""The persona, when it is rewritten, and how it reaches agents."""

import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from assets.models import EntryLink
from hub.decisions import deciding
from hub.decisions.log import rewrites_saved
from hub.decisions.outages import Breaker
from hub.jobs.models import Job
from hub.pipeline.layers.jobs import write_persona
from tests.cast import ids, run_job, run_jobs, texts
from tests.layers.steps import FRIDAYS, PAY, PORT, documents, edit, line, persona, scenario, write
from tests.scripted import refused, scripted_model, skip_waits

CONFIRMING = "We never deploy on Fridays."


def _verdict(caller):
    return caller.list("/decisions?purpose=persona")[0]["verdict"]


def _saved(caller):
    return rewrites_saved(caller.actor, timezone.now() - timedelta(days=1))


def test_the_persona_has_the_stable_rules_and_cites_their_scenarios(owner):
    rule = write(owner, FRIDAYS, "constraint", scope=PAY)
    write(owner, PORT, scope=PAY)
    write(owner, "Skip the linter.", "constraint", scope=PAY | {"branch": "spike"})

    [row] = persona(owner, rule)["lines"]
    assert (row["cites"], row["scenarios"]) == ([rule["id"]], [scenario(owner, rule)["id"]])
    assert f"{FRIDAYS} (repo {PAY['repo']})" in persona(owner, rule)["text"]


def test_what_adds_contradicts_or_moves_a_rule_rewrites_at_once(owner):
    rule = write(owner, "Staging uses port 6543.", "decision")
    assert _verdict(owner) == "now"
    owner.patch(f"/memories/{rule['id']}", {"scope": PAY})
    run_jobs()
    assert _verdict(owner) == "now"
    owner.approve(owner.remember("Staging uses port 7000.", scope=PAY))
    run_jobs()

    assert [one["verdict"] for one in owner.list("/decisions?purpose=persona")] == ["now"] * 3
    assert _saved(owner) == 0 and owner.list("/decisions") == []


def test_what_confirms_waits_and_what_adds_nothing_is_skipped(owner):
    rule = write(owner, FRIDAYS, "constraint")
    write(owner, PORT)
    assert _verdict(owner) == "never"
    again = write(owner, CONFIRMING)
    assert (_verdict(owner), _saved(owner)) == ("later", 2)
    assert persona(owner, rule)["lines"][0]["cites"] == [rule["id"]]
    assert owner.get("/status")["jobs"]["pending"] == 0

    skip_waits()
    run_jobs()
    [row] = persona(owner, rule)["lines"]
    assert row["cites"] == ids([rule, again])
    assert owner.get("/decisions/totals?purpose=persona")["rewrites_saved"] == 1


def test_the_next_rewrite_takes_along_what_was_put_off(owner):
    rule, again = write(owner, FRIDAYS, "constraint"), write(owner, CONFIRMING, "constraint")
    write(owner, "We prefer tabs.", "preference")
    assert persona(owner, rule)["lines"][0]["cites"] == ids([rule, again])

    skip_waits()
    run_jobs()
    assert _saved(owner) == 1


@pytest.fixture
def service(settings, monkeypatch):
    monkeypatch.setattr(deciding, "_breaker", Breaker())
    with scripted_model() as model:
        settings.HUB_DECISION_SERVICE, settings.HUB_DECISION_URL = "model", model.url
        settings.HUB_DECISION_MODEL, settings.HUB_DECISION_TIMEOUT = "judge", 30
        yield model


def test_a_remote_service_decides_and_the_scorer_stands_in(owner, service):
    service.answer("decision", {"picks": [{"id": "later", "confidence": 0.9}]}, refused(400))
    rule = write(owner, FRIDAYS, "constraint")
    [asked] = service.asked("decision")
    assert asked["purpose"] == "persona" and FRIDAYS in asked["query"]
    assert ids(asked["candidates"]) == ["now", "later", "never"]
    assert _verdict(owner) == "later" and documents(owner, rule, "persona") == []

    write(owner, "We prefer tabs.", "preference")
    decision = owner.list("/decisions?purpose=persona")[0]
    assert (decision["verdict"], decision["fallback"]) == ("now", "scorer")
    assert len(persona(owner, rule)["lines"]) == 2


def _bind(owner, atom, mode):
    owner.put(f"/agents/Builder/bindings/{atom['asset']}", {"mode": mode})


def test_a_summary_binding_gives_the_rules_that_apply_once(owner, agent):
    rule = write(agent, FRIDAYS, "constraint", scope=PAY)
    write(agent, "We prefer tabs.", "preference")
    _bind(owner, rule, "summary")

    pack = agent.recall("May I deploy on Fridays?", scope=PAY, session="s")
    assert [item["kind"] for item in pack["items"]] == ["chat", "persona"]
    assert pack["context"].count(FRIDAYS) == 1 and "unverified" in pack["context"]
    assert agent.recall("Go", scope=PAY, session="s")["items"] == []
    elsewhere = agent.recall("Go", scope={"repo": "github.com/acme/search"})["context"]
    assert "tabs" in elsewhere and FRIDAYS not in elsewhere

    owner.delete(f"/memories/{rule['id']}")
    pack = agent.recall("Go", scope=PAY, session="s")
    assert FRIDAYS not in pack["context"] and rule["id"] in pack["notices"][0]


def test_an_asset_too_long_for_always_gives_whole_lines_within_the_budget(owner, agent):
    rule = agent.remember(FRIDAYS, type="constraint")
    for tool in ("ruff", "pnpm", "terraform", "helm", "cargo", "poetry", "gradle", "bazel"):
        agent.remember(f"The {tool} lock file is reviewed by the {tool} guild.", type="decision")
    run_jobs()
    _bind(owner, rule, "always")

    pack = agent.recall("Go", budget_tokens=400)
    given = pack["items"][1]
    assert (given["kind"], given["form"]) == ("persona", "cut") and pack["tokens"] <= 400
    assert FRIDAYS in given["text"] and given["text"].endswith("]]")
    assert {item["kind"] for item in agent.recall("Go")["items"]} == {"atom"}


def test_a_rule_in_conflict_is_left_to_its_labelled_atom(owner, agent):
    rule = write(agent, "Staging uses port 6543.", "decision")
    owner.approve(agent.remember("Staging uses port 7000."))
    _bind(owner, rule, "summary")

    assert texts(agent.recall("Go")["items"]) == [""]


def _links(caller, address, word):
    page = caller.browser.get(address, follow=True)
    assert page.status_code == 200
    return re.findall(rf'href="([^"]*{word}[^"]*)"', page.text)


def test_a_persona_line_leads_down_to_its_turn(owner, agent):
    agent.say(FRIDAYS)
    [turn] = agent.search("Fridays", kinds=["turn"])
    rule = write(agent, FRIDAYS, "constraint", evidence={"turn": turn["id"], "quote": FRIDAYS})
    start = f"/t/acme/assets/{rule['asset']}/persona"

    [to_scenario] = _links(owner, start, scenario(owner, rule)["id"])
    [to_atom] = _links(owner, to_scenario, f"memories/{rule['id']}")
    assert FRIDAYS in owner.browser.get(_links(owner, to_atom, turn["id"])[0]).text
    assert _links(owner, start, turn["id"])
    page = owner.browser.get(start).text
    assert "0 rewrites skipped" in page and "A model would" in page


def test_the_panel_edits_and_shows_text_as_text(owner):
    rule = write(owner, "Never put <script>alert(1)</script> in a page.", "constraint")
    opened = scenario(owner, rule)
    address = f"/t/acme/documents/{opened['id']}"
    assert opened["base"] in owner.browser.get(f"{address}/edit").text
    text = opened["source"] + f"- **Mind** <img src=x onerror=y> [[{rule['id']}]]\n<b>Free</b>"
    page = owner.browser.post(
        f"{address}/edit", {"text": text, "base": opened["base"]}, follow=True
    )

    assert "<strong>Mind</strong>" in page.text
    listed = owner.browser.get(f"/t/acme/assets/{rule['asset']}/scenarios").text
    assert not re.search("<script>alert|<img src=x|<b>Free", page.text + listed)
    edit(owner, scenario(owner, rule), more="More.")
    owner.delete(f"/memories/{rule['id']}")
    assert "Not served" in owner.browser.get(address).text


def test_pages_take_no_more_queries_as_they_fill(owner):
    def queries(atom):
        pages = [f"/t/acme/assets/{atom['asset']}/{name}" for name in ("persona", "scenarios")]
        owner.browser.get(pages[0])
        with CaptureQueriesContext(connection) as made:
            assert {owner.browser.get(page).status_code for page in pages} == {200}
        return len(made)

    few = queries(write(owner, FRIDAYS, "constraint"))
    for tool in ("ruff", "helm", "cargo"):
        atom = write(owner, f"Pin {tool}.", "decision", scope={"repo": f"github.com/acme/{tool}"})
    assert queries(atom) == few


def test_a_rule_that_a_full_persona_has_no_room_for_adds_nothing(owner, monkeypatch):
    monkeypatch.setattr("hub.pipeline.layers.persona.MAX_RULES", 1)
    write(owner, "We prefer tabs.", "preference")
    write(owner, "We use pnpm.", "decision")
    assert _verdict(owner) == "never"
    rule = write(owner, FRIDAYS, "constraint")

    assert _verdict(owner) == "now" and texts(persona(owner, rule)["lines"]) == [f"- {FRIDAYS}"]


def test_a_rule_that_is_grouped_while_its_job_starts_is_not_missed(owner):
    def waiting(kind):
        return Job.objects.get(kind=kind, state="waiting")

    owner.remember(PORT)
    run_job(waiting("scenarios").pk)
    judging = waiting("persona")
    commit = write_persona(judging)  # it reads before the grouping below has committed
    rule = owner.remember(FRIDAYS, type="constraint")
    run_job(waiting("scenarios").pk)
    judging.delete()
    commit()
    run_jobs()

    assert FRIDAYS in persona(owner, rule)["text"]


def test_a_remote_service_is_told_the_line_that_matched_while_it_is_served(owner, service):
    def told():
        owner.recall("When is the zeppelin crew away?")
        return str(service.asked("decision")[-1]["candidates"])

    service.answer("decision", {"picks": []})
    rule = write(owner, FRIDAYS, "constraint")
    edit(owner, scenario(owner, rule), FRIDAYS, "Releases stop when the zeppelin crew is away.")
    run_jobs()
    assert "Releases stop" in told()
    owner.delete(f"/memories/{rule['id']}")
    assert "Releases stop" not in told()


def _rules(caller, atom):
    return [one for row in persona(caller, atom)["lines"] for one in row["cites"]]


def test_a_line_deleted_from_its_scenario_leaves_the_persona_until_it_is_put_back(owner):
    rule, tabs = write(owner, FRIDAYS, "constraint"), write(owner, "We prefer tabs.", "preference")

    def delete():
        edit(owner, scenario(owner, rule), line(FRIDAYS, rule), "")
        run_jobs()

    delete()
    assert _rules(owner, rule) == ids([tabs])
    edit(owner, scenario(owner, rule), more=f"[[{rule['id']}]]")
    run_jobs()
    assert _rules(owner, rule) == ids([rule, tabs])

    edit(owner, persona(owner, rule), FRIDAYS, "Fridays are for reading.")
    delete()
    assert _rules(owner, rule) == ids([rule, tabs])


def test_a_change_of_tier_chooses_the_rules_again(owner, agent, monkeypatch):
    def rules_after(atom, tier):
        owner.post(f"/memories/{atom['id']}/trust", {"tier": tier})
        run_jobs()
        return _rules(owner, atom)

    monkeypatch.setattr("hub.pipeline.layers.persona.MAX_RULES", 1)
    old, new = write(agent, FRIDAYS, "constraint"), write(agent, "Pin helm.", "constraint")
    assert _rules(owner, old) == ids([new])
    assert rules_after(old, "strong") == ids([old])
    assert rules_after(old, "background") == ids([new])


def test_only_the_last_rules_to_be_replaced_stay_cited(owner, monkeypatch):
    monkeypatch.setattr("hub.pipeline.layers.persona.MAX_FORMER", 1)
    first, withdrawn = write(owner, "Pin helm.", "decision"), write(owner, FRIDAYS, "constraint")
    second = write(owner, "Vendor cargo.", "decision", supersedes=first["id"])
    third = write(owner, "Build with bazel.", "decision", supersedes=second["id"])
    owner.delete(f"/memories/{withdrawn['id']}")
    run_jobs()

    links = EntryLink.objects.filter(source=persona(owner, third)["id"], target__kind="atom")
    assert set(links.values_list("target", flat=True)) == set(ids([second, third]))
