import base64
import re

from assets.kinds.skill.bodies import part_of
from tests.cast import ids, run_jobs
from tests.skills.steps import BODY, LOGO, patch, stored, tool


def pieces(caller, path, field):
    offset = 0
    while offset is not None:
        answer = caller.get(f"{path}&offset={offset}")
        offset = answer["next_offset"]
        yield answer[field]


def test_listing_body_and_resource(agent, skill):
    [listed] = agent.list("/skills")
    assert listed == {
        "id": skill,
        "name": "release",
        "description": "Release the payments service.",
        "version": 1,
        "size": len(BODY) + 1,
        "scope": {},
        "binding": None,
    }
    loaded = agent.get("/skills/RELEASE")
    assert (loaded["text"], loaded["outline"], loaded["next_offset"]) == (BODY + "\n", [], None)
    assert [(one["path"], one["type"], one["binary"]) for one in loaded["files"]] == [
        ("logo.png", "image/png", True),
        ("references/flags.md", "text/markdown", False),
        ("scripts/tag.py", "text/x-python", False),
    ]
    flags = agent.get(f"/skills/{skill}/files/references/flags.md")
    assert flags["content"].encode() == stored(agent, skill, "references/flags.md")
    logo = list(pieces(agent, f"/skills/{skill}/files/logo.png?max_chars=201", "content"))
    assert len(logo) == 4
    assert base64.b64decode("".join(logo)) == LOGO
    agent.get(f"/skills/{skill}/files/logo.png?offset=9999", 400)
    agent.get(f"/skills/{skill}/files/nothing.md", 404)


def test_the_tools_answer_as_the_routes_do(reviewer, agent, skill):
    reviewer.patch(f"/skills/{skill}/card", {"applies": "releases", "review_by": "2999-01-01"})
    assert tool(agent, "list_skills")["results"] == agent.list("/skills")
    assert tool(agent, "load_skill", skill) == agent.get(f"/skills/{skill}")
    logo = tool(agent, "read_skill_file", skill, path="./logo.png")
    assert logo == agent.get(f"/skills/{skill}/files/logo.png")
    assert tool(agent, "report_skill_outcome", skill, result="failed")["version"] == 2
    assert tool(agent, "load_skill", skill)["outcomes"] == {"worked": 0, "partly": 0, "failed": 1}
    proposed = tool(agent, "propose_skill_patch", skill, old="Push the tag.\n")
    assert proposed["state"] == "pending"
    reviewer.approve(proposed)
    assert agent.get(f"/skills/{skill}")["text"] == BODY.replace("Push the tag.\n", "") + "\n"
    reviewer.approve(tool(agent, "propose_skill_patch", skill, old=" the build", new=" "))
    assert "Tag .\n" in agent.get(f"/skills/{skill}")["text"]


def test_a_long_body_comes_by_section(owner):
    steps = "".join(f"### Step {n}\n{'Turn the handle. ' * 500}\n" for n in range(10))
    body = f"Read me first.\n## Setup\n```\n# no heading\n```\n## 步骤\n{steps}## Setup\nAgain.\n"
    skill = owner.add_skill("long", body=body)
    loaded = owner.get(f"/skills/{skill}")
    assert loaded["text"] == "Read me first.\n"
    titles = ["Setup", "步骤", *(f"Step {n}" for n in range(10)), "Setup"]
    assert [one["title"] for one in loaded["outline"]] == titles
    assert owner.get(f"/skills/{skill}?section=s1")["text"] == "## Setup\n```\n# no heading\n```\n"
    assert owner.get(f"/skills/{skill}?section=step 3")["text"].startswith("### Step 3\nTurn")
    assert len(owner.get(f"/skills/{skill}?section=步骤")["outline"]) == 10
    assert "s1, s13" in owner.get(f"/skills/{skill}?section=Setup", 409)["error"]["message"]
    owner.get(f"/skills/{skill}?section=Teardown", 404)
    assert "".join(pieces(owner, f"/skills/{skill}?max_chars=30000", "text")) == body + "\n"


def test_a_long_body_without_headings_comes_in_pieces():
    part = part_of("x" * 500, limit=200)
    assert (part.text, part.next_offset, part.outline) == ("x" * 200, 200, [])


def test_bindings_come_first_and_pins_hold(owner, reviewer, agent, other_agent, skill):
    first = reviewer.add_skill("audit", share="true")
    owner.put(f"/agents/Builder/bindings/{skill}", {"mode": "on_demand", "version": 1})
    reviewer.approve(patch(agent, skill, "Tag the build.", "Sign the build."))
    reviewer.delete(f"/assets/{skill}/files/logo.png")
    listed = [(one["id"], one["version"], one["binding"]) for one in agent.list("/skills")]
    assert listed == [(skill, 1, "on_demand"), (first, 1, None)]
    assert ids(agent.list("/skills?bound=true")) == [skill]
    assert ids(other_agent.list("/skills")) == [first, skill]
    assert "Tag the build." in agent.get("/skills/release")["text"]
    assert "Sign the build." in other_agent.get("/skills/release")["text"]
    assert agent.get("/skills/release/files/logo.png")["version"] == 1
    other_agent.get("/skills/release/files/logo.png", 404)
    agent.get("/skills/release?version=9", 400)

    reviewer.delete(f"/memories/{reviewer.search('payments', asset=skill)[0]['id']}")
    assert ids(agent.list("/skills")) == [first]
    agent.get(f"/skills/{skill}", 404)
    agent.get(f"/skills/{skill}/files/logo.png", 404)


def test_a_task_keeps_the_version_that_it_used(reviewer, agent, skill):
    assert agent.recall("release the payments service", task="Ship")["items"][0]["asset"] == skill
    reviewer.approve(patch(agent, skill, "Tag the build.", "Sign the build."))
    assert agent.get(f"/skills/{skill}?task=Ship")["version"] == 1
    assert agent.list("/skills?task=Ship")[0]["version"] == 1
    assert agent.get(f"/skills/{skill}")["version"] == 2


def test_a_listing_keeps_to_its_budget_and_to_access(owner, teammate, reviewer, skill):
    reviewer.patch(f"/assets/{skill}", {"visibility": "private"})
    made = [owner.add_skill(f"skill-{n}", "Word " * 30) for n in range(3)]
    first = owner.get("/skills?max_chars=600")
    assert (ids(first["results"]), first["total"]) == (made[:2], 3)
    rest = owner.get(first["next"].removeprefix("/api/v1"))
    assert (ids(rest["results"]), rest["next"]) == (made[2:], None)
    assert teammate.get("/skills")["total"] == 0
    teammate.get("/skills/skill-0", 404)


def test_the_samples_load_whole(owner, samples):
    for folder in ("anthropics/claude-api", "superpowers-zh/writing-plans"):
        text = (samples / "skills" / folder / "SKILL.md").read_bytes()
        skill = owner.upload({f"{folder}/SKILL.md": text})["files"][0]["asset"]
        body = "".join(pieces(owner, f"/skills/{skill}?max_chars=20000", "text"))
        assert body == text.decode().split("\n---\n", 1)[1].lstrip("\n")


def test_a_recalled_item_says_how_to_open_it(owner, agent, skill):
    filler = "Nothing of note happens here. " * 60
    text = f"# Runbook\n{filler}\n## Rotate the pager key\nRotate the pager key every March.\n"
    owner.upload({"runbook.md": text}, kind="wiki", name="Ops")
    run_jobs()
    context = agent.recall("release the payments service")["context"]
    assert re.findall("Open: GET /api/v1(.*)", context) == [f"/skills/{skill}?version=1"]
    context = agent.recall("when do we rotate the pager key")["context"]
    assert "Rotate the pager key every March." in context
    assert re.search("; section [^;)]*Rotate the pager key", context)
    [call] = re.findall("Open: GET /api/v1(.*)", context)
    assert agent.get(call)["text"].strip() == text[text.index("## Rotate") :].strip()


def test_a_skill_that_is_newer_than_a_task_is_missing_from_it(owner, reviewer, agent):
    agent.post("/tasks", {"name": "Ship"})
    skill = owner.add_skill("later", share="true")
    reviewer.approve({"proposal": reviewer.list("/proposals?state=pending")[0]["id"]})
    refused = reviewer.get(f"/skills/{skill}?task=Ship", 404)["error"]
    assert refused["field"] == "task"
    reported = reviewer.post(f"/skills/{skill}/outcomes", {"result": "worked", "task": "Ship"}, 404)
    assert reported["error"] == refused


def test_a_title_as_it_is_written_tells_sections_apart():
    assert part_of("# C\none\n# C#\ntwo\n", "C#").text == "# C#\ntwo\n"
