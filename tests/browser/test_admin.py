import csv
import io
import re

from playwright.sync_api import expect

from tests.browser.calls import call, press


def visit(page, name):
    page.get_by_role("navigation", name="Main").get_by_role("link", name=name).click()


def test_an_admin_binds_grants_rolls_back_and_audits(hub, open_page):
    key, link = hub.add_user("adam", "admins", "admin")
    agent, _link = hub.add_agent("Builder", "admins", "adam")
    assets = {}
    for name, visibility in (("Vendors", "restricted"), ("=Runbook", "team")):
        body = {"kind": "chat", "name": name, "visibility": visibility}
        assets[name] = call(hub, key, "/assets", body)["id"]
        call(hub, key, "/memories", {"text": f"First note of {name}.", "asset": assets[name]})
    call(hub, key, "/memories", {"text": "A mistake.", "asset": assets["=Runbook"]})

    def recalled():
        return {item["text"] for item in call(hub, agent, "/recall", {"query": "weather"})["items"]}

    page = open_page(link, timezone_id="Asia/Tokyo")
    visit(page, "Agents")
    page.get_by_role("link", name="Builder").click()
    page.get_by_role("checkbox", name="Vendors").check()
    page.get_by_role("searchbox").fill("runb")
    expect(page.get_by_role("checkbox", name="Team memory")).to_have_count(0)
    page.get_by_role("checkbox", name="Runbook").check()
    press(page, "Bind")
    expect(page.get_by_text("This agent cannot read it")).to_be_visible()
    assert recalled() == {"First note of =Runbook.", "A mistake."}
    press(page, "Grant it to Builder")
    expect(page.get_by_text("Granted.")).to_be_visible()
    page.get_by_role("switch", name="Bound assets only").check()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert call(hub, key, "/agents/Builder")["bound_only"]

    page.get_by_role("link", name="=Runbook").click()
    page.get_by_role("link", name="Versions").click()
    press(page, "Roll back")
    expect(page.get_by_text("Rolled back.")).to_be_visible()
    assert recalled() == {"First note of =Runbook.", "First note of Vendors."}
    expect(page.locator("time").first).to_have_attribute("title", re.compile("GMT\\+9"))

    visit(page, "Audit log")
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    rows = list(csv.reader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    cells = [cell for row in rows for cell in row]
    assert sum("agent.bind" in cell for cell in cells) == 2
    assert any("=Runbook" in cell for cell in cells) and not any(c.startswith("=R") for c in cells)

    press(page, "中文")
    expect(page.locator("html")).to_have_attribute("lang", "zh-hans")
    expect(page.get_by_role("link", name="Library")).to_have_count(0)
