import re
from html import unescape

import pytest

from hub.web.diffs import line_diff
from hub.web.views.skills.colouring import numbered
from tests.cast import skill_file
from tests.skills.steps import BODY, LOGO, page, stored, write


def shown(caller, skill, query="", status=200):
    response = caller.browser.get(page(caller, f"/assets/{skill}?{query}"))
    assert response.status_code == status
    return response.text


def typed(html, name):
    return unescape(re.search(rf'name="{name}"[^>]*>\n?(.*?)</textarea>', html, re.S)[1])


def hidden(html):
    found = re.findall(r'type="hidden" name="(version|proposal|was)" value="([^"]*)"', html)
    return {name: unescape(value).replace("\n", "\r\n") for name, value in found}


def rows(before, after):
    """Those that show while the folds are closed."""
    html = re.sub("</summary>.*?</details>", "</div>", line_diff(before, after).html)
    found = re.findall(r'<\w+ class="(gap|kept|cut|put)[^>]*>(.*?)</div>', html)
    return [(kind, *filter(None, re.split("</?(?:i|code)>", rest))) for kind, rest in found]


def test_a_skill_is_rendered_with_links_to_its_files(owner, reviewer, skill):
    reviewer.patch(f"/skills/{skill}/card", {"does_not_apply": "<b>rollbacks</b>"})
    html = shown(owner, skill, "version=2")
    history = re.search('href="([^"]+)" aria-label="History of the card', html)[1]
    assert "&lt;b&gt;rollbacks" in owner.browser.get(history).text
    assert '<h1 id="h-release">Release</h1>' in html
    assert f'href="/t/acme/assets/{skill}?version=2&amp;path=references%2Fflags.md"' in html
    assert "&lt;b&gt;rollbacks" in html
    assert "SKILL.md#card" not in html
    assert "rollbacks" not in shown(owner, skill, "version=1")
    assert "description: Release the payments" in shown(owner, skill, "view=source")


def test_texts_pictures_and_folders(owner, reviewer, skill):
    picture = f'<img src="/t/acme/assets/{skill}?path=logo.png&amp;view=image"'
    assert picture in shown(owner, skill, "path=logo.png")
    assert picture in shown(owner, skill, "path=references/flags.md")
    image = owner.browser.get(page(owner, f"/assets/{skill}?path=logo.png&view=image"))
    assert (image["Content-Type"], image.content) == ("image/png", LOGO)
    script = shown(owner, skill, "path=scripts/tag.py")
    assert '<span class="keyword">import</span> sys' in script
    assert "&lt;b&gt;" in script
    assert '?path=scripts/tag.py">tag.py</a>' in shown(owner, skill, "path=scripts")
    write(reviewer, skill, "a.svg", "<svg onload='alert(1)'/>")
    assert "<svg onload" not in shown(owner, skill, "path=a.svg")
    shown(owner, skill, "path=a.svg&view=image", 404)
    shown(owner, skill, "path=a.svg&version=1", 404)
    assert "Nothing here yet" in shown(owner, owner.add_asset(kind="skill"))


def test_a_large_or_deep_tree_sends_only_the_way_to_the_file(owner):
    files = {f"big/many/{n:03}.md": f"File {n}" for n in range(301)}
    deep = "d/" * 40 + "end.md"
    files |= {"big/SKILL.md": skill_file("big"), f"big/{deep}": "Deep down"}
    skill = owner.upload(files)["files"][0]["asset"]
    assert "000.md" not in shown(owner, skill)
    html = shown(owner, skill, "path=many/300.md")
    assert 'title="300.md" aria-current="page"' in html
    assert "200.md" not in html
    assert "200.md" in shown(owner, skill, "path=many&page=5")
    assert "Deep down" in shown(owner, skill, f"path={deep}")


def test_a_stale_edit_comes_back_merged(reviewer, admin, skill):
    opened = stored(reviewer, skill).decode()
    write(admin, skill, "SKILL.md", opened.replace("# Release", "# Ship"))
    url = page(reviewer, f"/assets/{skill}/edit/files/SKILL.md")
    mine = opened.replace("Push the tag.", "Push it.")
    form = {"text": mine.replace("\n", "\r\n"), "version": 1, "proposal": "", "note": "Shorter"}
    assert reviewer.browser.post(url, form).status_code == 409
    again = reviewer.browser.post(url, form, headers={"HX-Request": "true"})
    assert again.status_code == 200
    assert typed(again.text, "text") == mine.replace("# Release", "# Ship")
    assert 'name="version" value="2"' in again.text
    assert 'value="Shorter"' in again.text
    assert "Push the tag." in stored(reviewer, skill).decode()


@pytest.mark.parametrize("approved", [False, True])
def test_an_edit_that_builds_on_a_waiting_one_is_merged_too(owner, admin, skill, approved):
    live = stored(owner, skill).decode()
    waiting = write(owner, skill, "SKILL.md", live.replace("Push the tag.", "Push it."))
    url = page(owner, f"/assets/{skill}/edit/files/SKILL.md")
    form = hidden(owner.browser.get(url).text)
    mine = live if approved else live.replace("Push the tag.", "Push it now.")
    if approved:
        admin.approve(waiting)
    write(admin, skill, "SKILL.md", stored(owner, skill).decode().replace("# Release", "# Ship"))
    again = owner.browser.post(url, form | {"text": mine})
    assert typed(again.text, "text") == mine.replace("# Release", "# Ship")


def test_the_card_form_keeps_what_was_proposed_while_it_was_open(owner, admin, skill):
    url = page(owner, f"/skills/{skill}/card")
    form = hidden(owner.browser.get(url).text) | {"applies": "releases", "verify": ""}
    owner.patch(f"/skills/{skill}/card", {"verify": "Look."})
    assert owner.browser.post(url, form).status_code == 303
    [waiting] = admin.list("/proposals?state=pending")
    admin.approve({"proposal": waiting["id"]})
    card = owner.get(f"/skills/{skill}/card")
    assert (card["applies"], card["verify"]) == (["releases"], "Look.")


def test_an_edit_of_a_file_that_has_gone_is_kept(reviewer, admin, skill):
    admin.delete(f"/assets/{skill}/files/scripts/tag.py")
    url = page(reviewer, f"/assets/{skill}/edit/files/scripts/tag.py")
    assert typed(reviewer.browser.post(url, {"text": "mine", "version": 1}).text, "text") == "mine"
    assert reviewer.browser.post(url, {"text": "mine", "version": 2}).status_code == 303


def test_the_card_form_suggests_saves_and_catches_up(reviewer, admin, skill):
    front = "---\nname: release\ndescription: Go.\nwhen-to-use: on Mondays\n---\n"
    write(reviewer, skill, "SKILL.md", front + BODY)
    url = page(reviewer, f"/skills/{skill}/card")
    assert typed(reviewer.browser.get(url).text, "applies") == "on Mondays\n"
    admin.patch(f"/skills/{skill}/card", {"verify": "Theirs."})
    form = {"applies": "one\r\ntwo", "verify": "", "review_by": "", "version": 2, "was": ""}
    again = reviewer.browser.post(url, form)
    assert again.status_code == 409
    assert (typed(again.text, "applies"), typed(again.text, "verify")) == ("one\ntwo\n", "Theirs.")
    assert reviewer.browser.post(url, form | hidden(again.text)).status_code == 303
    assert reviewer.get(f"/skills/{skill}/card")["applies"] == ["one", "two"]
    html = reviewer.browser.get(page(reviewer, f"/assets/{skill}/compare")).text
    assert "Skill card" in html
    assert "<del>  Theirs.</del>" in html


def test_a_diff_numbers_its_lines_and_folds_the_rest():
    before = "".join(f"line {n}\n" for n in range(1, 21))
    assert rows(before, before.replace("line 10\n", "line <ten>\n\n")) == [
        ("gap", "6 unchanged lines"),
        *(("kept", str(n), str(n), f"line {n}") for n in (7, 8, 9)),
        ("cut", "10", "line <del>10</del>"),
        ("put", "10", "line <ins>&lt;ten&gt;</ins>"),
        ("put", "11"),
        *(("kept", str(n), str(n + 1), f"line {n}") for n in (11, 12, 13)),
        ("gap", "7 unchanged lines"),
    ]
    long = line_diff("", "x\n" * 4000 + "last")
    assert (long.added, long.removed) == (4001, 0)
    assert "last" in long.html


def test_colours_leave_the_text_as_it_is():
    text = '\n\ta = """one\ntwo"""\x0c\n\n# <end>'
    lines = re.findall("<code>(.*?)</code>", numbered("a.py", text))
    assert [unescape(re.sub("<.*?>", "", line)) for line in lines] == text.split("\n")
