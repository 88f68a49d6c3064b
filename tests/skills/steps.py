BODY = "# Release\n\nTag the build.\nPush the tag.\nSee [the flags](references/flags.md).\n"
MANIFEST = f"---\nname: release\ndescription: Release the payments service.\n---\n{BODY}\n"
LOGO = b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 2


def page(caller, path):
    return f"/t/{caller.team.slug}{path}"


def stored(caller, skill, path="SKILL.md"):
    return caller.client.get(f"/api/v1/assets/{skill}/files/{path}").content


def write(caller, skill, path, text):
    return caller.put(f"/assets/{skill}/files/{path}", {"text": text})


def patch(caller, skill, old, new, status=None, **fields):
    return caller.post(f"/skills/{skill}/patches", {"old": old, "new": new, **fields}, status)


def tool(caller, name, asset="", status=None, **params):
    answer = caller.post(f"/tools/{name}", {"asset": asset, "params": params}, status)
    return answer.get("result") or answer["error"]
