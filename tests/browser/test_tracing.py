from playwright.sync_api import expect

from tests.browser.calls import call, press

TEXT = "Staging uses port 6543."


def test_a_query_goes_from_the_playground_to_a_review(hub, open_page):
    key, link = hub.add_user("tracy", "tracers", "admin")
    call(hub, key, "/memories", {"text": TEXT, "share": True})
    page = open_page(link)
    page.get_by_role("link", name="Recall", exact=True).click()
    page.get_by_role("textbox", name="Query").fill("Which port does staging use?")
    press(page, "Run recall")
    press(page, "Outdated")
    expect(page.get_by_role("button", name="Outdated", pressed=True)).to_be_visible()
    expect(page.locator("pre")).to_contain_text(TEXT)
    review = page.get_by_role("link", name="Sent to review").get_attribute("href")

    page.get_by_text("Save as query").click()
    page.get_by_role("textbox", name="Name").fill("The port")
    press(page, "Save")
    expect(page.get_by_role("heading", name="The port Passes")).to_be_visible()

    page.goto(page.url.partition("/t/")[0] + review)
    page.keyboard.press("t")
    expect(page.get_by_text("Newly failing")).to_be_visible()
    page.keyboard.press("a")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    page.get_by_role("link", name="Recall", exact=True).click()
    page.get_by_role("link", name="Saved queries").click()
    press(page, "Run all")
    expect(page.get_by_text("Passing: 0. Failing: 1.")).to_be_visible()
