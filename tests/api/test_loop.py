from tests.cast import run_jobs, skill_file


def test_write_back_review_bind_recall(agent, reviewer, admin, other_agent, outsider):
    text = "Staging's database listens on port 6543."
    written = agent.remember(text, share=True)
    [skill] = admin.upload({"deploy/SKILL.md": skill_file("deploy")}, share=True)["files"]
    run_jobs()
    question = "Which port does the staging database use?"
    assert written["state"] == "pending"
    assert other_agent.recall(question)["context"] == ""

    reviewer.post(f"/proposals/{written['proposal']}/approve")
    admin.put(f"/agents/Tester/bindings/{skill['asset']}")

    pack = other_agent.recall(question)
    bound, memory = pack["items"]
    assert (bound["title"], bound["version"], bound["source"]["author"]) == ("deploy", 1, "adam")
    assert (memory["id"], memory["version"]) == (written["id"], 1)
    assert memory["source"]["agent"] == "Builder"
    assert text in pack["context"]
    assert outsider.recall(question)["items"] == []
