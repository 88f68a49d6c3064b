import re
from html import unescape
from urllib.parse import urljoin

import pytest

from hub.web.markdown import render_markdown
from tests.cast import run_jobs, session_file, skill_file
from tests.tasks.talks import agent_says, edit, run, talk, user

HOSTILE = "\"'><img src=x onerror=alert(1)>"


def test_no_page_turns_a_user_s_text_into_markup(admin, owner, agent):
    admin.patch("/team", {"name": HOSTILE})
    admin.patch("/agents/Builder", {"prompt": HOSTILE})
    admin.post("/keys", {"name": HOSTILE})
    asset = admin.post("/assets", {"kind": "chat", "name": HOSTILE, "description": HOSTILE})["id"]
    fields = {
        "scope": {"repo": HOSTILE, "path": HOSTILE},
        "evidence": [{"ref": f"https://example.com/{HOSTILE}", "quote": HOSTILE}, "javascript:1"],
    }
    admin.put(f"/agents/Builder/bindings/{asset}")
    why = admin.remember(f"The reason is {HOSTILE}", share=True)["id"]
    shared = admin.remember(f"Shared {HOSTILE}", share=True, because_of=why, **fields)
    proposal = agent.remember(f"An idea: {HOSTILE}", share=True, because_of=why)["proposal"]
    agent.patch(f"/memories/{shared['id']}", {"text": f"Changed {HOSTILE}"})
    agent.post("/feedback", {"verdict": "wrong", "item": shared["id"], "note": HOSTILE})
    files = {
        f"{HOSTILE}/SKILL.md": skill_file("a", HOSTILE, HOSTILE),
        f"{HOSTILE}/{HOSTILE}": HOSTILE,
    }
    owner.upload(files, share=True)
    admin.upload(files)
    admin.upload({f"{HOSTILE}.md": f"# {HOSTILE}\n\n{HOSTILE}"}, kind="wiki", name=HOSTILE)
    about = {"name": HOSTILE, "scope": fields["scope"]}
    task = admin.post("/tasks", about | {"goal": HOSTILE, "outcome": HOSTILE})["id"]
    admin.put(f"/tasks/{task}/bindings/{asset}")
    admin.post("/queries", about | {"query": HOSTILE, "expected": [shared["id"]]})
    message = {"role": "user", "content": HOSTILE, "name": HOSTILE}
    admin.post("/capture", {"session": HOSTILE, "messages": [message], "task": task})
    rules = f"We must never ship {HOSTILE}. We decided to keep [[{HOSTILE}]] because it is small."
    work = [edit(HOSTILE), run(f"pytest {HOSTILE}", f"1 passed {HOSTILE}"), agent_says(HOSTILE)]
    talk(admin, user(f"Fix the {HOSTILE} parser. {rules}"), *work, repo=HOSTILE)
    admin.put(f"/tasks/{task}/handover", {"text": HOSTILE})
    admin.put("/model/prompts/atoms", {"text": HOSTILE})
    admin.patch("/model", {"model": HOSTILE})
    admin.upload({f"{HOSTILE}.jsonl": session_file(HOSTILE, session=HOSTILE) + HOSTILE})
    run_jobs()
    pack = admin.recall(HOSTILE, session=HOSTILE, task=task)["pack"]
    admin.post("/feedback", {"verdict": "missed", "pack": pack, "note": HOSTILE})
    admin.put(f"/decisions/{admin.list('/decisions')[0]['id']}/wrong", {"note": HOSTILE})

    for path in ("playground", "queries/run", f"review/{proposal}/rehearse"):
        page = admin.browser.post(f"/t/acme/{path}", {"query": HOSTILE, "task": task})
        assert page.status_code == 200, path
        assert "<img src=x" not in page.text and "&lt;img src=x" in page.text, path

    waiting, seen, showing = ["/t/acme/", "/t/acme/library?q=onerror"], set(), 0
    while waiting:
        if (path := waiting.pop()) in seen or "/files/" in path or ".csv" in path:
            continue
        seen.add(path)
        response = admin.browser.get(path, follow=True)
        assert response.status_code == 200, path
        assert "<img src=x" not in response.text, path
        assert 'href="javascript' not in response.text, path
        showing += "&lt;img src=x" in response.text
        links = re.findall(r'href="((?:/t/|\?path=)[^"]*)', response.text)
        waiting += [urljoin(path, unescape(link).partition("#")[0]) for link in links]
    assert showing == len(seen) > 25
    parts = "/tasks/ /packs/ /queries/ /decisions /playground? ?path= /sessions/ /documents/"
    for part in [*parts.split(), "/offers", "/graph"]:
        assert any(part in path for path in seen), part


@pytest.mark.parametrize(
    "text",
    [
        "![chart](https://example.com/chart.png)",
        "![chart][ref]\n\n[ref]: https://example.com/chart.png",
        '<img src="https://example.com/chart.png">',
        "<script>alert(1)</script>",
        "[click](javascript:alert(1))",
        "[leave](/sign-out)",
        '<p style="background: url(https://example.com)">x</p>',
    ],
)
def test_markdown_loads_and_runs_nothing(text):
    tags = re.findall(r"<[^>]*>", render_markdown(text))
    harmless = r'</?p>|</a>|<a( href="https://[^"]*")? rel="noopener noreferrer nofollow">'
    assert [tag for tag in tags if not re.fullmatch(harmless, tag)] == []


def test_markdown_is_rendered():
    html = render_markdown("# Title\n\n| a |\n|---|\n| **b** |")
    assert "<h1>Title</h1>" in html and "<td><strong>b</strong></td>" in html


def test_a_nul_is_cleaned_from_forms_queries_and_paths(admin):
    admin.browser.post("/t/acme/assets", {"name": "Run\0books"})
    assert "Runbooks" in admin.browser.get("/t/acme/library?kind=ch%00at").text
    assert admin.browser.get("/t/acme/library?q=run%00books").status_code == 200
    assert admin.browser.get("/t/acme/agents/a%00b").status_code == 404
