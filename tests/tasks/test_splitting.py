import pytest

from assets.models import Entry, Session, Task
from assets.models.tasks import Anchor
from hub.jobs.models import Job
from hub.pipeline.tasks import jobs, wording
from tests.cast import run_job, run_jobs
from tests.scripted import said
from tests.tasks.talks import ROUNDING, agent_says, edit, found, names, run, talk, user

FIRST = "Fix the rounding of invoice totals"
DARK = "Add a dark theme to the settings screen"


def test_follow_ups_stay_and_a_new_goal_splits(agent):
    follow_ups = [
        "ok",
        "Run the tests.",
        "No, use banker's mode instead.",
        "Also add a changelog entry for customers.",
        "Why did you choose half-even quantisation?",
        "Rename the Decimal helper in the invoice module.",
    ]
    rounds = [part for text in follow_ups for part in (user(text), agent_says("Done."))]
    talk(agent, user("Hi!"), agent_says("Hello."), *ROUNDING, *rounds, user(f"Now {DARK}."))
    first, second = found(agent)
    assert [first["name"], second["name"]] == [FIRST, DARK]
    assert (first["ending"], first["state"], second["ending"]) == ("checked", "finished", "open")
    assert first["sessions"][0]["start"] == 2
    assert first["sessions"][0]["end"] == second["sessions"][0]["start"]


def test_chatter_is_no_task(agent):
    talk(agent, user("Good morning"), agent_says("Hello!"), user("thanks"), user("谢谢"))
    assert not found(agent)


def test_chinese(agent):
    talk(
        agent,
        user("请修复订单金额的舍入问题。"),
        agent_says("已修复。"),
        user("顺便把测试也跑一下"),
        user("现在可以了。另一个任务：给用户列表页面添加分页功能。"),
        agent_says("已完成。"),
    )
    assert [(task["name"], task["ending"]) for task in found(agent)] == [
        ("修复订单金额的舍入问题", "checked"),
        ("给用户列表页面添加分页功能", "claimed"),
    ]


def test_ids_and_edits_hold_as_a_session_grows_and_returns(agent):
    talk(agent, *ROUNDING)
    [first] = found(agent)
    agent.patch(f"/tasks/{first['id']}", {"name": "Invoice rounding"})
    talk(agent, user(f"Next task: {DARK}."), agent_says("Done."))
    talk(agent, user("Back to the invoice rounding: credit notes are off."))
    again, second = found(agent)
    assert (again["id"], again["name"], second["name"]) == (first["id"], "Invoice rounding", DARK)
    assert (len(again["sessions"]), again["state"]) == (2, "open")


def test_a_long_session_is_read_in_several_jobs(agent, monkeypatch):
    monkeypatch.setattr(jobs, "TURNS_A_JOB", 2)
    talk(agent, *ROUNDING, user(f"{DARK}."), agent_says("Done."))
    assert [(one["name"], one["ending"]) for one in found(agent)] == [
        (FIRST, "checked"),
        (DARK, "claimed"),
    ]


def test_a_very_long_stretch_is_continued_in_another(agent, monkeypatch):
    monkeypatch.setattr(jobs, "LONGEST_STRETCH", 3)
    talk(agent, *ROUNDING)
    talk(agent, user("Also cover refunds."), agent_says("Done."))
    [task] = found(agent)
    assert [one["ending"] for one in task["sessions"]] == ["checked", "claimed"]


def test_a_named_task_has_the_whole_session(agent):
    talk(agent, *ROUNDING, user(f"Next task: {DARK}."))
    talk(agent, agent_says("Done."), task="Polish")
    [task] = agent.list("/tasks?origin=all")
    [stretch] = agent.get(f"/tasks/{task['id']}")["sessions"]
    assert (task["name"], stretch["start"]) == ("Polish", 0)
    assert stretch["end"] == Session.objects.get().turn_count


def test_a_team_task_keeps_its_turns_when_the_session_names_the_next(agent):
    talk(agent, *ROUNDING, task="Rounding")
    talk(agent, user(f"{DARK}."), agent_says("Done."), task="Theme")
    endings = {task["name"]: task["ending"] for task in agent.list("/tasks")}
    assert endings == {"Rounding": "checked", "Theme": "claimed"}


def test_a_found_task_is_private_everywhere(agent, owner, admin, other_agent):
    talk(agent, *ROUNDING)
    [task] = found(owner)
    path = f"/tasks/{task['id']}"
    owner.patch(path, {"goal": "Rounding for Globex", "state": "open"})
    assert not owner.list("/tasks")
    for stranger in (admin, other_agent):
        assert not stranger.list("/tasks?origin=all")
        stranger.get(path, 404)
        stranger.patch(path, {"outcome": "x"}, 404)
        stranger.put(f"{path}/handover", {"text": "x", "name": "x"}, 404)
        stranger.post("/recall", {"query": "x", "task": task["id"]}, 404)
    assert task["id"] not in str(admin.list("/audit"))
    assert admin.browser.get(f"/t/acme{path}").status_code == 404
    assert FIRST not in admin.browser.get("/t/acme/tasks").text
    assert FIRST in owner.browser.get("/t/acme/tasks").text
    # Its name is free, and names another task.
    assert other_agent.post("/tasks", {"name": FIRST})["id"] != task["id"]
    # A binding would show its name on the asset's page.
    owner.put(f"{path}/bindings/{admin.add_asset('team')}", {}, 409)
    owner.post(f"{path}/refresh", {}, 409)


def test_an_assets_usage_does_not_name_a_found_task(agent, admin):
    asset = admin.remember("Invoice totals are rounded half-even.", share=True)["asset"]
    talk(agent, *ROUNDING)
    assert agent.recall("How are invoice totals rounded?", task=found(agent)[0]["id"])["items"]
    assert FIRST not in str(admin.get(f"/assets/{asset}/usage"))


def test_a_found_task_is_used_by_id_and_reads_the_newest(agent, admin):
    talk(agent, *ROUNDING)
    [task] = found(agent)
    admin.remember("Invoice totals are rounded half-even.", share=True)
    recalled = agent.recall("How are invoice totals rounded?", task=task["id"])
    assert recalled["items"] and not recalled["notices"]
    talk(agent, user("Cover refunds."), session="two", task=task["id"])
    [task] = found(agent)
    assert (len(task["sessions"]), task["packs"]) == (2, [recalled["pack"]])


def test_deleting_a_session(agent, owner):
    talk(agent, *ROUNDING)
    talk(agent, user(f"{DARK}."), session="two", task=found(agent)[0]["id"])
    owner.delete(f"/sessions/{Session.objects.get(external_id='one').pk}")
    assert not Task.objects.exists() and not Anchor.objects.exists()
    run_jobs()
    assert names(agent) == [DARK]


def test_a_purge_reaches_the_task(agent, owner):
    talk(
        agent, user("We decided to use Globex for PAY-77 because it is cheap. Fix the tax export.")
    )
    assert "Globex" in found(owner)[0]["summary"]
    owner.delete(f"/memories/{Entry.objects.get(kind='atom').pk}?purge=true&turns=true")
    assert "Globex" not in str(found(owner))
    run_jobs()
    assert "Globex" not in str(found(owner)) and not Anchor.objects.exists()
    assert names(owner) == ["Fix the tax export"]


def test_a_purge_reaches_a_task_that_is_being_read(agent, owner):
    agent.say("Fix the tax export. We decided to use Globex because it is cheap.", end=True)
    run_job(Job.objects.get(kind="extract").pk)
    commit = jobs.find_tasks(Job.objects.get(kind="tasks"))
    owner.delete(f"/memories/{Entry.objects.get(kind='atom').pk}?purge=true&turns=true")
    commit()
    run_jobs()
    assert names(owner) == ["Fix the tax export"] and "Globex" not in str(found(owner))


def test_what_a_model_says_is_checked(agent, model):
    def answer(question):
        turns = {t["text"]: t["turn"] for one in question["rounds"] for t in one["turns"]}
        done = turns["All finished, it is verified."]
        return {
            "tasks": [
                {"turn": 0, "name": "Invoice rounding", "goal": "Round invoice totals."},
                {"turn": turns["ok"], "name": "Agreeing"},
                {"turn": done, "name": "Not the person's turn"},
                {"turn": 99, "name": "No such turn"},
                {"turn": turns["The logo looks blurry."], "name": "Migrate to Kafka"},
                {"turn": turns["And the footer links."], "resumes": "tsk_invented"},
            ],
            "notes": [
                {
                    "kind": "done",
                    "text": "The logo is finished.",
                    "turn": done,
                    "quote": "All finished",
                },
                {
                    "kind": "done",
                    "text": "Finished the moon.",
                    "turn": done,
                    "quote": "To the moon",
                },
            ],
        }

    model.answer("tasks", answer)
    more = ["ok", "The logo looks blurry.", "And the footer links."]
    talk(agent, *ROUNDING, *map(user, more), agent_says("All finished, it is verified."))
    first, second = found(agent)
    assert (first["name"], first["goal"]) == ("Invoice rounding", "Round invoice totals.")
    assert (second["name"], second["ending"]) == ("The logo looks blurry", "open")
    assert "The logo is finished." in second["summary"] and "moon" not in second["summary"]


def test_long_input_is_split_for_the_model_and_read_once(agent, model):
    model.answer("tasks", said('{"tasks": [', "length"), said("{", "length"), {})
    rounds = [[user(f"Fix invoice {n}. " + "word " * 400), agent_says("Done.")] for n in range(40)]
    talk(agent, *[part for one in rounds for part in one])
    asked = model.asked("tasks")
    read = [one["turns"][0]["turn"] for question in asked for one in question["rounds"]]
    assert set(read) == set(range(0, 80, 2)) and len(asked[-1]["rounds"]) < 40
    [task] = found(agent)
    talk(agent, user("Cover refunds too."))
    last = model.asked("tasks")[-1]
    assert (last["current_task"], len(last["rounds"])) == (task["id"], 1)


def test_a_failing_model_leaves_the_turns_for_later(agent, model):
    model.answer("tasks", "I cannot help with that.")
    agent.say(f"{FIRST}.", end=True)
    run_job(Job.objects.get(kind="extract").pk)
    job = Job.objects.get(kind="tasks")
    run_job(job.pk)
    job.refresh_from_db()
    assert job.error and not found(agent)
    model.answer("tasks", {})
    Job.objects.filter(pk=job.pk).update(run_at=job.created_at)
    run_jobs()
    assert names(agent) == [FIRST]


PASS, FAIL = run("pytest", "3 passed"), run("pytest", "1 failed, 2 passed", ok=False)
EDIT, CLAIM = edit("src/tax.py"), agent_says("I fixed it, and the tests pass.")
ENDINGS = [
    ("checked", [FAIL, EDIT, PASS, run("grep -r TODO src", ok=False), CLAIM]),
    ("checked", [EDIT, run("cd api && uv run python -m pytest -q 2>&1 | tail -3", "3 passed")]),
    ("checked", [EDIT, run("set -o pipefail; npm test | tail")]),
    ("checked", [EDIT, CLAIM, user("That works, thanks!")]),
    ("claimed", [EDIT, CLAIM]),
    ("claimed", [PASS, EDIT, CLAIM]),
    ("claimed", [PASS, run("sed -i s/a/b/ src/tax.py"), CLAIM]),
    ("claimed", [EDIT, run("pytest || true"), CLAIM]),
    ("claimed", [EDIT, run("pytest | tail -1"), CLAIM]),
    ("claimed", [EDIT, run("pytest; echo $?"), run("echo pytest"), run("pytest --version"), CLAIM]),
    ("claimed", [EDIT, run("pytest", ok=None), CLAIM]),
    ("claimed", [EDIT, CLAIM, user("Tell me if that works."), user("It works now?")]),
    ("claimed", [FAIL, EDIT, run("ruff check"), CLAIM]),
    ("failed", [EDIT, run("pytest | tail", "2 failed, 1 passed"), CLAIM]),
    ("failed", [EDIT, FAIL, run("pytest tests/test_tax.py", "1 passed"), CLAIM]),
    ("failed", [EDIT, PASS, run("npm run build", ok=False)]),
    ("failed", [EDIT, PASS, CLAIM, user("It still fails in production.")]),
    ("failed", [EDIT, agent_says("I couldn't fix the export.")]),
    ("failed", [PASS, agent_says("I couldn't reproduce the crash.")]),
    ("failed", [EDIT, run("pytest a b", ok=False), run("pytest a", "1 passed"), CLAIM]),
    ("failed", [run("helm upgrade tax .", ok=False), run("curl -f localhost/health")]),
    ("checked", [run("helm upgrade tax .", ok=False), run("helm upgrade tax chart"), PASS]),
    ("checked", [EDIT, run("pytest tests/a.py", ok=False), run("pytest tests", "9 passed")]),
    ("checked", [FAIL, EDIT, run("pytest tests/a.py", "1 passed"), run("gh pr create")]),
    ("claimed", [run("pytest a.py", ok=False), EDIT, run("pytest b.py", "1 passed"), CLAIM]),
    ("claimed", [EDIT, run("pytest", "Command running in background with ID: b1"), CLAIM]),
    ("claimed", [EDIT, run("pytest", "=== 4 skipped in 0.1s ==="), CLAIM]),
    ("claimed", [EDIT, run("go test ./...", "?  shop/tax [no test files]"), CLAIM]),
    ("claimed", [PASS, run("python - <<EOF\nPath('tax.py').write_text(s)\nEOF"), CLAIM]),
    ("claimed", [agent_says("Shall I?"), user("Confirmed."), run("helm upgrade tax ."), CLAIM]),
    ("claimed", [CLAIM, user("That works. Also add the VAT column to it."), CLAIM]),
    ("open", [EDIT, agent_says("Which currency should I use?")]),
    ("open", [EDIT, PASS, user("Also add the VAT column to it.")]),
]


def test_how_a_task_ends(agent):
    for number, (_ending, parts) in enumerate(ENDINGS):
        talk(agent, user("Fix the tax export."), *parts, session=str(number))
    endings = [task["ending"] for task in reversed(agent.list("/tasks?origin=found"))]
    assert list(enumerate(endings)) == list(enumerate(ending for ending, _parts in ENDINGS))


def test_stating_rules_starts_no_task(agent):
    rules = "好了，可以了。我们决定用 ClickHouse 做报表，因为 Postgres 聚合太慢。不要在周五发布。"
    talk(agent, user("帮我修复对账任务超时的问题"), edit("ledger.py"), run("pytest"), user(rules))
    assert [(one["name"], one["ending"]) for one in found(agent)] == [
        ("修复对账任务超时的问题", "checked")
    ]


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("禁止在生产环境删除数据。", ""),
        ("发布前必须备份数据库。", ""),
        ("我们决定迁移到新的集群。", ""),
        ("Never merge a branch whose build fails.", ""),
        ("We decided on Redis because the old queue crashes.", ""),
        ("不要着急，先修复登录页面。", "修复登录页面。"),
        ("必须修复登录页面。", "必须修复登录页面。"),
        ("Don't refactor, just fix the login page.", "fix the login page."),
        ("Don't know why the importer crashes.", "Don't know why the importer crashes."),
        ("Add a guard: totals must never drift.", "Add a guard: totals must never drift."),
    ],
)
def test_a_rule_is_no_request(text, asked):
    assert wording.request_in(text) == asked
