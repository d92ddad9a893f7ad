import pytest
from playwright.sync_api import expect
from support.browser import watched
from support.knowledge import base_of
from support.service import service

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"
ANORAK = {
    "id": "<b>a</b>",
    "title": "<i>Anorak</i>",
    "kind": "jacket",
    "text": f"A hooded jacket that is pulled over the head. {SCRIPT}",
    "aliases": ["cagoule"],
}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with service("--kb", base_of(tmp_path_factory.mktemp("page") / "kb", ANORAK).path) as running:
        yield running


@pytest.fixture
def page(browser, served):
    with watched(browser, served.url) as page:
        page.goto(served.url)
        yield page


def enter(page, text):
    page.get_by_role("textbox").fill(text)
    expect(page.locator("#output")).to_have_attribute("aria-busy", "false")


def lines(page):
    return page.locator(".line").evaluate_all(
        """lines => lines.map(line => {
            const copy = line.cloneNode(true);
            copy.querySelectorAll("small").forEach(label => label.remove());
            return copy.textContent;
        })"""
    )


def test_emoji_persian_and_markup_stay_text_and_shift_nothing(page, served):
    texts = ["🚀👩‍🔬 she moved to lisbon", f"{SCRIPT} in lisbon", "کتاب\u200cخانه ملی 🚀 in lisbon"]
    enter(page, "\n".join(texts))
    assert lines(page) == texts
    names = [entity["text"] for each in served.tag(*texts) for entity in each["entities"]]
    assert "lisbon" in names
    assert page.locator("mark > span").all_text_contents() == names
    assert page.locator("main script, main img").count() == 0
    styles = page.locator(".line").evaluate_all(
        "all => all.map(e => getComputedStyle(e).direction)"
    )
    assert styles == ["ltr", "ltr", "rtl"]


def test_the_keyboard_reaches_an_entity_and_its_entry(page):
    enter(page, "where is my cagoule")
    for _ in range(page.locator("#examples button").count() + 2):
        page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="cagoule, Clothing")).to_be_focused()
    page.keyboard.press("Enter")
    details = page.locator("#details")
    expect(details).to_contain_text("Other likely types")
    for key in ("id", "title", "text"):
        expect(details).to_contain_text(ANORAK[key])
    assert details.locator("script, img, i, b").count() == 0
    page.keyboard.press("Escape")
    expect(details).to_contain_text("Choose an entity")


def test_the_switch_shows_what_knowledge_changed(page, served):
    enter(page, "where is my cagoule")
    (plain,) = served.tag("where is my cagoule", knowledge=False)[0]["entities"]
    expect(page.locator("#changes li")).to_have_text(f"cagoule{plain['label']}→Clothing")
    page.get_by_role("switch").uncheck()
    expect(page.locator("mark small")).to_have_text(plain["label"])


def test_every_example_has_entities(page):
    for example in page.locator("#examples button").all():
        example.click()
        expect(page.locator("#output")).to_have_attribute("aria-busy", "false")
        assert "\n".join(lines(page)) == example.get_attribute("data-text")
        assert page.locator("mark").count() > 0


def test_a_refusal_is_shown(page):
    enter(page, "x" * 20_001)
    expect(page.get_by_role("alert")).to_contain_text("at most 20000 characters")


def test_it_fits_a_phone(browser, served):
    phone = {"viewport": {"width": 340, "height": 640}, "is_mobile": True, "has_touch": True}
    with watched(browser, served.url, **phone) as page:
        page.goto(served.url)
        enter(page, "where is my cagoule\n" + "x" * 300)
        page.locator("mark").first.tap()
        expect(page.locator("#details h2")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        page.get_by_role("button", name="Close").tap()
        expect(page.locator("#details")).to_be_hidden()


def test_it_asks_for_the_token(browser):
    with service("--token", "sesame") as served, watched(browser, served.url) as page:
        page.goto(served.url)
        page.get_by_label("needs its token").fill("sesame")
        page.keyboard.press("Enter")
        expect(page.locator("mark").first).to_be_visible()
        expect(page.get_by_role("switch")).to_be_hidden()
