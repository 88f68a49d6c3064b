from tests.cast import run_jobs, session_file, skill_file, texts
from tests.tables import tables_holding

# Made up, and put together here so that no scanner takes this file for a leak.
BODY = "q7Rk2LmZ9xWv4TnB8cYd3HsJ6fGp1AeU5oKi"
TOKEN = "ghp_" + BODY
AWS_BODY = "Q7RK2LMZ4XWV6TNB"
SECRETS = f"{TOKEN} AKIA{AWS_BODY}"


def leaks():
    return tables_holding(BODY) | tables_holding(AWS_BODY)


def test_only_the_secret_is_masked(agent):
    agent.say(f"The token is {TOKEN} today", "Rotate the password monthly")
    masked, untouched = texts(agent.search("token today, password"))
    assert masked.startswith("The token is [masked:")
    assert masked.endswith("] today")
    assert untouched == "Rotate the password monthly"


def test_what_holds_a_secret_is_still_recognised_again(agent):
    message = {"role": "user", "content": "Hello.", "id": TOKEN}
    capture = {"session": TOKEN, "task": TOKEN, "messages": [message]}
    assert [agent.post("/capture", capture)["accepted"] for _ in range(2)] == [1, 0]
    assert len(agent.list("/tasks")) == 1
    assert agent.remember(f"Use {TOKEN}") == agent.remember(f"Use {TOKEN}")


def test_credentials_in_a_remote_and_a_note_in_a_query_string(agent, reviewer):
    remote = f"https://bot:{BODY}@example.com/a/b.git"
    memory = reviewer.remember("Lunch is at noon.", share=True, scope={"repo": remote})
    agent.delete(f"/memories/{memory['id']}?note={TOKEN}", 202)
    assert leaks() == set()


def test_an_import_masks_and_names_each_such_file(owner):
    files = {
        f"{TOKEN}/SKILL.md": skill_file(TOKEN, SECRETS, SECRETS),
        f"{TOKEN}/run.sh": f"export KEY={TOKEN}\n",
        f"{TOKEN}/{TOKEN}.txt": "Nothing here.",
        f"{TOKEN}.jsonl": session_file(f"We decided to use {TOKEN} for CI.", session=TOKEN),
        f"../{TOKEN}": "Refused.",
    }
    report = owner.upload(files, name=SECRETS, share=True)
    run_jobs()
    assert leaks() == set()
    warnings = " ".join(warning for file in report["files"] for warning in file["warnings"])
    for named in ("masked in SKILL.md", "masked in run.sh", "Secrets were masked."):
        assert named in warnings
    assert ".txt" not in warnings
