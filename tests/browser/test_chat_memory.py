from playwright.sync_api import expect

from tests.browser.calls import call

RULES = ["We must never deploy on Fridays.", "We must always run migrations before the worker."]


def test_offers_are_answered_by_key_and_a_persona_line_leads_to_its_turn(hub, open_page):
    key, link = hub.add_user("cleo", "chatters", "admin")
    messages = [{"role": "user", "content": text} for text in RULES]
    call(hub, key, "/capture", {"session": "one", "messages": messages, "end": True})
    hub.wait_for_jobs(key)
    first, second = [offer["text"] for offer in call(hub, key, "/offers")["results"]]
    page = open_page(link)
    page.get_by_role("link", name="2 of your private memories look worth sharing").click()
    expect(page.locator("li[aria-current]")).to_contain_text(first)
    page.keyboard.press("j")
    page.keyboard.press("s")
    expect(page.get_by_text("Published to Team memory.")).to_be_visible()
    expect(page.locator("li[aria-current]")).to_contain_text(first)
    page.keyboard.press("x")
    expect(page.get_by_text("Nothing is on offer")).to_be_visible()
    hub.wait_for_jobs(key)

    page.get_by_label("Main").get_by_role("link", name="Memory").click()
    page.locator("li", has_text="Team memory").get_by_role("link", name="1 Persona").click()
    page.locator("li", has_text=second).locator("a[href*='/documents/']").click()
    page.locator("li", has_text=second).get_by_role("link", name="Memory").click()
    page.get_by_role("link", name="Open the session").click()
    expect(page.locator("li:target mark")).to_have_text(second)
