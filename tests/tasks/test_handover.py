from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.tasks.talks import agent_says, edit, found, run, talk, user

WORK = [
    user("Fix the Globex tax export for PAY-12. We decided to use Decimal because floats drift."),
    edit("src/tax/export.py"),
    run("pytest tests/tax", "KeyError: 'vat_rate'\n1 failed", ok=False),
    agent_says("I updated the exporter. The VAT column still needs a default."),
]


def test_the_summary_says_where_things_stand(agent):
    talk(agent, *WORK)
    sections = dict(part.split(":", 1) for part in found(agent)[0]["summary"].split("\n\n"))
    assert "Outcome: Failed" in sections["Goal"]
    assert "I updated the exporter." in sections["Done so far"]
    assert "Decimal because floats drift" in sections["Decisions"]
    assert "KeyError: 'vat_rate'" in sections["What failed, and why"]
    assert "src/tax/export.py" in sections["Files changed"]
    assert "`pytest tests/tax`: failed" in sections["Last check"]
    assert "still needs a default" in sections["Still open"]


def test_a_word_alone_leaves_nothing_open(agent):
    answer = agent_says("I added a TODO list. The API remains unchanged.")
    talk(agent, user("Write the release notes."), answer)
    assert "Still open" not in found(agent)[0]["summary"]


def test_the_team_reads_what_was_handed_over_and_nothing_else(agent, owner, other_agent, admin):
    talk(agent, *WORK)
    path = f"/tasks/{found(owner)[0]['id']}"
    body = {"name": "Tax export", "text": "VAT needs a default. See TAX-9."}
    agent.put(f"{path}/handover", body, 403)
    assert owner.put(f"{path}/handover", {"text": "x"}, 400)["error"]["field"] == "name"
    owner.post("/tasks", {"name": "Taken"})
    owner.put(f"{path}/handover", body | {"name": "taken"}, 409)
    owner.put(f"{path}/handover", body)
    talk(agent, user("That works, thanks."))

    seen = other_agent.get(path)
    assert (seen["handover"], seen["handover_by"], seen["state"]) == (body["text"], "olive", "open")
    shown = str(seen) + str(admin.list("/audit")) + admin.browser.get(f"/t/acme{path}").text
    assert not any(word in shown for word in ("Globex", "PAY-12", "export.py", "acme/shop"))
    assert "export.py" in owner.get(path)["summary"]
    later = other_agent.post("/tasks", {"name": "Finish TAX-9"})
    assert [link["name"] for link in later["links"]] == ["Tax export"]
    assert other_agent.put(f"{path}/handover", {"text": "Done."})["handover_by"] == "theo"


def test_the_page_hands_over_in_one_step(agent, owner, teammate):
    talk(agent, user("Fix the <b>tax</b> export."), *WORK[1:])
    [task] = found(owner)
    page = f"/t/acme/tasks/{task['id']}"
    html = owner.browser.get(page).text
    assert f"?turn={task['sessions'][0]['first_turn']}" in html and "<b>tax" not in html
    form = {"name": "Tax export", "goal": "", "text": "Over to you."}
    assert owner.browser.post(f"{page}/handover", form).status_code == 303
    assert "Over to you." in teammate.browser.get(page).text


def test_the_page_takes_a_constant_number_of_queries(agent, owner):
    def queries():
        page = f"/t/acme/tasks/{owner.list('/tasks')[0]['id']}"
        owner.browser.get(page)
        with CaptureQueriesContext(connection) as made:
            owner.browser.get(page)
        return len(made)

    counts = []
    for number in range(3):
        talk(agent, *WORK, session=f"earlier {number}", day=1)
        talk(agent, *WORK, session=f"named {number}", task="Tax")
        counts.append(queries())
    assert len(set(counts)) == 1
