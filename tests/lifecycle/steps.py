NOTES = "one\ntwo\nthree\nfour\nfive\n"
LOGO = b"\x89PNG\r\n\x1a\n\x00\x00"


def fork(caller, asset, **fields):
    return caller.post(f"/assets/{asset}/fork", fields, 201)["id"]


def write(caller, asset, path, text, status=None, **fields):
    return caller.put(f"/assets/{asset}/files/{path}", {"text": text, **fields}, status)


def stored(caller, asset, path):
    response = caller.client.get(f"/api/v1/assets/{asset}/files/{path}")
    return response.content if response.status_code == 200 else None


def entries(caller, asset):
    """The live ones, by path or else by text."""
    rows = caller.list(f"/assets/{asset}/entries")
    live = {row["path"] or row["text"]: row for row in rows if row["state"] == "live"}
    assert len(live) == sum(row["state"] == "live" for row in rows)
    return live


def page(caller, asset, rest):
    return f"/t/{caller.team.slug}/assets/{asset}/{rest}"
