import re

from django.core.management import call_command

PROMISED = """
    get /status, post /capture, post /memories, get /memories/{}, patch /memories/{},
    delete /memories/{}, post /search, post /recall, post /feedback, get /tasks, post /tasks,
    get /tasks/{}, patch /tasks/{}, post /tasks/{}/refresh, get /proposals,
    post /proposals/{}/approve, post /proposals/{}/reject, get /assets, post /assets,
    get /assets/{}, patch /assets/{}, get /assets/{}/versions, post /assets/{}/rollback,
    put /agents/{}/bindings/{}, delete /agents/{}/bindings/{}
"""


def test_the_document_is_valid_and_draws_no_warning(tmp_path):
    file = tmp_path / "openapi.yaml"
    call_command("spectacular", validate=True, fail_on_warn=True, file=file)
    assert file.read_text().startswith("openapi: 3")


def test_every_promised_route_is_described(client):
    paths = client.get("/api/v1/openapi.json").json()["paths"]
    operations = {
        f"{method} {re.sub('{[a-z]+}', '{}', path).removeprefix('/api/v1')}": operation
        for path, item in paths.items()
        for method, operation in item.items()
    }
    assert {route.strip() for route in PROMISED.split(",")} - set(operations) == set()
    for route, operation in operations.items():
        assert operation["summary"], route
        assert operation["security"] == [{"key": []}], route
        assert "4XX" in operation["responses"], route
