"""Call the skill routes as an adapter does."""

from tests.cast import skill_file

DEFAULTS = {"team_id": "default", "agent_id": "default", "user_id": "default"}


def send(caller, route, **body):
    """The whole envelope."""
    response = caller.client.post(
        f"/v3/skill/{route}",
        DEFAULTS | body,
        content_type="application/json",
        headers={"x-tdai-service-id": "default"},
    )
    assert response.status_code == 200, response.content
    return response.json()


def call(caller, route, code=0, **body):
    answer = send(caller, route, **body)
    assert answer["code"] == code, (route, answer)
    return answer.get("data")


def create(caller, name="deploy", body="Do the steps.", description="Steps to follow.", **fields):
    content = skill_file(name, description, body)
    return call(caller, "create", name=name, content=content, **fields)


def change(caller, route, skill, code=0, **body):
    """`skill` is an earlier answer, whose version is the lock."""
    lock = {"skill_id": skill["skill_id"], "expected_version": skill["version"]}
    return call(caller, route, code, **lock | body)


def read(caller, route, skill, code=0, **body):
    return call(caller, route, code, skill_id=skill["skill_id"], **body)


def file(path, content="Text.", encoding="utf-8", **fields):
    return {"path": path, "content": content, "encoding": encoding, **fields}


def ran(content, id=None, output='{"exit_code": 0, "output": "Done"}', tool="bash"):
    return [
        {"role": "tool_call", "content": content, "tool_name": tool, "tool_call_id": id},
        {"role": "tool_result", "content": output, "tool_call_id": id},
    ]


def asset_of(skill):
    return skill["skill_id"].replace("skl-", "ast_")


def names(caller, route="list", **body):
    return [item["name"] for item in call(caller, route, **body)["items"]]
