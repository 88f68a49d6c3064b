import json


def call(hub, key, path, body=None):
    """The JSON answer of a running hub's API to a GET, or with a body to a POST."""
    status, text = hub.request(f"/api/v1{path}", key, body)
    assert status < 300, text
    return json.loads(text)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
