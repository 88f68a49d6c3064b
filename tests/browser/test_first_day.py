from playwright.sync_api import expect

from hub.client import Client
from tests.browser.calls import call, press
from tests.cast import skill_file

PASSWORD = "plum orchard ladder"


def test_from_the_set_up_link_to_a_reviewed_memory(hub, open_page):
    page = open_page(hub.links()[0])
    page.get_by_label("Your name").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Team name").fill("支付 Team")
    press(page, "Create")
    expect(page.get_by_role("heading", name="支付 Team")).to_be_visible()
    expect(open_page(hub.links()[0]).get_by_text("has been used")).to_be_visible()

    page.get_by_role("link", name="Members", exact=True).click()
    press(page, "Create invitation link")
    guest = open_page(page.locator("#new-link pre").inner_text())
    guest.get_by_label("Your name").fill("ben")
    guest.get_by_label("Password").fill(PASSWORD)
    press(guest, "Join")

    guest.get_by_role("link", name="Connect an agent").click()
    guest.get_by_label("Name", exact=True).fill("Builder/1")
    press(guest, "Create agent")
    expect(guest.locator(".toast.bad")).to_contain_text("A name has 1 to 64")
    expect(guest.get_by_label("Name", exact=True)).to_have_value("Builder/1")
    guest.get_by_label("Name", exact=True).fill("Builder")
    press(guest, "Create agent")
    guest.get_by_role("radio", name="Claude Code").press("ArrowRight")
    press(guest, "Make a key")
    key = guest.locator("#new-key pre").inner_text()
    expect(guest.get_by_text("memory-hub.pyz connect codex")).to_be_visible()
    expect(guest.get_by_text("memory-hub.pyz connect claude-code")).to_be_hidden()
    expect(guest.locator("#call")).to_contain_text("Waiting for the first call")
    Client(hub.url, key).status()
    expect(guest.locator("#call:not([hx-get])")).to_contain_text("Python · REST API")
    expect(guest.locator("#keys")).to_contain_text("Python · REST API")
    expect(guest.locator("#new-key")).to_contain_text(key)
    guest.reload()
    expect(guest.locator("body")).not_to_contain_text(key)

    first, second = (
        call(hub, key, "/memories", {"text": text, "share": True})
        for text in ("Releases go out on Tusedays.", "The office plant needs water.")
    )
    page.get_by_role("link", name="Home").click()
    page.get_by_role("link", name="Review 2").click()
    press(page, "Edit")
    page.get_by_role("textbox", name="Text").fill("Releases go out on Tuesdays.")
    press(page, "Save and approve")
    expect(page.get_by_role("article")).not_to_contain_text("Releases")
    page.get_by_label("Reason", exact=True).fill("Not about the work")
    press(page, "Reject")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()

    assert call(hub, key, f"/memories/{first['id']}")["text"] == "Releases go out on Tuesdays."
    assert (
        call(hub, key, f"/proposals/{second['proposal']}")["verdict_note"] == "Not about the work"
    )


def test_a_folder_is_uploaded_with_its_paths(hub, open_page, tmp_path):
    for folder, body in (("ours", "One way."), ("theirs", "![x](https://example.com/x.png)")):
        (tmp_path / "skills" / folder / "deploy").mkdir(parents=True)
        (tmp_path / "skills" / folder / "deploy/SKILL.md").write_text(
            skill_file("deploy", body=body)
        )
    page = open_page(hub.add_user("cleo", "uploads", "member")[1])
    page.get_by_role("link", name="Import", exact=True).click()
    page.get_by_label("Files or ZIPs").wait_for()
    assert page.get_by_text("Keep this page open").is_hidden()
    page.get_by_label("Or a folder").set_input_files(tmp_path / "skills")
    press(page, "Import")
    expect(page.get_by_text("Both are kept: this is “deploy (theirs)”")).to_be_visible()
    expect(page.get_by_text("Finished.")).to_be_visible()

    page.get_by_role("link", name="Library").click()
    page.get_by_role("searchbox").fill("quantum chromodynamics")
    expect(page.get_by_text("Nothing found")).to_be_visible()
    page.get_by_role("searchbox").fill("deploy")
    page.get_by_role("link", name="deploy (theirs)").click()
    expect(page.get_by_role("link", name="x", exact=True)).to_be_visible()  # a link, not an image


def test_the_theme_is_kept(hub, open_page):
    page = open_page(hub.add_user("dev", "themes", "member")[1], color_scheme="light")
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    press(page, "Switch between light and dark")
    page.reload()
    expect(page.locator("body")).not_to_have_css("background-color", light)


def test_the_api_reference_needs_no_network(hub, open_page):
    page = open_page(f"{hub.url}/api/docs")
    page.get_by_text("Get a Memory Pack for a prompt").click()
    expect(page.get_by_text("budget_tokens").first).to_be_visible()
