import html
import re
from urllib.parse import quote

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


class Site:
    """One wiki, as one person reaches it."""

    def __init__(self, person, asset):
        self.person, self.id = person, asset
        self.front = f"/t/{person.team.slug}/assets/{asset}"

    def get(self, rest="", status=200, headers=None, **query):
        response = self.person.browser.get(self.front + rest, query, headers=headers)
        assert response.status_code == status, response.content
        return response.content.decode()

    def post(self, rest, status=303, headers=None, **form):
        response = self.person.browser.post(self.front + rest, form, headers=headers)
        assert response.status_code == status, response.content
        return response.url if status == 303 else response.content.decode()

    def body(self, path, **query):
        """The page's text as HTML, with the wiki's address cut out of its links."""
        page = self.get(path=path, **query).replace(self.front, "")
        page = page.replace(' rel="noopener noreferrer nofollow"', "")
        return re.search(r'note-text">(.*?)</div>\s*</div>\s*<(?:footer|nav)', page, re.S)[
            1
        ].strip()

    def put(self, path, status=None, **body):
        return self.person.put(f"/assets/{self.id}/pages/{quote(path)}", body, status)

    def file(self, path):
        response = self.person.browser.get(f"{self.front}/files/{quote(path)}")
        return response.content if response.status_code == 200 else None


def make_wiki(person, files, **fields):
    files = {f"vault/{path}": data for path, data in files.items()}
    report = person.upload(files, kind="wiki", **fields)
    return Site(person, next(file["asset"] for file in report["files"] if file["asset"]))


def typed(page):
    """What the editor's text area holds."""
    return html.unescape(re.search(r"<textarea[^>]*>\n(.*?)</textarea>", page, re.S)[1])
