"""What the page draws while the service works."""

from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.browser import firefox, watched
from support.drawing import MIXED, check_boxes, copied, drawn, is_found
from support.knowledge import base_of, build
from support.service import service

from spanlore.text.markup import Mark, highlight

pytestmark = pytest.mark.slow

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"
ANORAK = {
    "id": "<b>a</b>",
    "title": "<i>Anorak</i>",
    "kind": "jacket",
    "text": f"A hooded jacket that is pulled over the head. {SCRIPT} {'It is warm. ' * 30}",
    "aliases": ["cagoule"],
}
LINE = ".line > div"
SETTLED = "() => document.querySelector('#output').ariaBusy === 'false'"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    kb = base_of(tmp_path_factory.mktemp("page") / "kb", ANORAK).path
    with service("--kb", kb) as running:
        yield running


@pytest.fixture
def page(browser, served):
    with watched(browser, served.url) as page:
        page.goto(served.url)
        yield page


def settle(page):
    expect(page.locator("#output")).to_have_attribute("aria-busy", "false")


def enter(page, text):
    page.fill("#text", text)
    settle(page)


def lines(page):
    settle(page)
    return page.locator(LINE).all_text_contents()


def answer_with(page, entities_of):
    """Stand in for the model. `entities_of(text, knowledge)` gives names, labels and titles."""

    def document(text, knowledge):
        entities = [
            {"start": (at := text.index(name)), "end": at + len(name), "text": name, "label": label}
            | {"score": 0.5, "alternatives": [], "entry": title and {"id": title, "title": title}}
            for name, label, title in entities_of(text, knowledge)
        ]
        marks = [Mark(each["start"], each["end"], each["label"]) for each in entities]
        return {"text": text, "entities": entities, "html": highlight(text, marks)}

    def answer(route):
        asked = route.request.post_data_json
        documents = [document(text, asked["knowledge"]) for text in asked["texts"]]
        route.fulfill(json={"documents": documents})

    settle(page)
    page.route("**/v1/tag", answer)


def test_emoji_persian_and_markup_stay_text_and_shift_nothing(page, served):
    texts = ["🚀👩‍🔬 she moved to lisbon", f"{SCRIPT} in lisbon", "کتاب\u200cخانه ملی 🚀 در lisbon"]
    enter(page, "\n".join(texts))
    assert copied(page, LINE) == texts
    names = [entity["text"] for each in served.tag(*texts) for entity in each["entities"]]
    assert "lisbon" in names
    assert page.locator("mark").all_text_contents() == names
    assert page.locator("main script, main img").count() == 0
    assert [line["direction"] for line in drawn(page, LINE)] == ["ltr", "ltr", "rtl"]


def test_mixed_directions_keep_each_name_with_its_type(page):
    answer_with(page, lambda text, _: [(name, "Artist", None) for name in MIXED[text][1]])
    enter(page, "\n".join(MIXED))
    for line, (direction, names) in zip(drawn(page, LINE), MIXED.values(), strict=True):
        assert (line["direction"], [mark["text"] for mark in line["marks"]]) == (direction, names)
        check_boxes(line)
    enter(page, list(MIXED)[-1])
    expect(page.locator("#text")).to_have_css("direction", "rtl")
    page.locator("#text").evaluate("box => box.remove()")  # Find would meet the phrase there.
    assert is_found(page, "که iphone را")


def test_the_keyboard_reaches_an_entity_and_its_entry(page):
    enter(page, "where is my cagoule")
    for _ in range(page.locator("[data-text]:visible").count() + 2):
        page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="cagoule, Clothing")).to_be_focused()
    page.keyboard.press("Enter")
    details = page.locator("#details")
    expect(details).to_contain_text("Other likely types")
    for key in ("id", "title", "text"):
        expect(details).to_contain_text(ANORAK[key].strip())
    assert details.locator("script, img, i, b").count() == 0
    page.keyboard.press("Escape")
    expect(details).to_contain_text("Choose an entity")


def test_the_switch_shows_the_answer_without_knowledge(page, served):
    enter(page, "where is my cagoule")
    expect(page.locator("#changes li")).to_contain_text(f"linked to {ANORAK['title']}")
    page.get_by_role("switch").uncheck()
    (plain,) = served.tag("where is my cagoule", knowledge=False)
    labels = page.locator("mark").evaluate_all("all => all.map(mark => mark.title)")
    assert labels == [entity["label"] for entity in plain["entities"]]


def test_every_kind_of_change_is_listed_and_leads_to_its_line(page):
    answers = {  # Without knowledge, and with it.
        "same": ([("same", "A", None)], [("same", "A", None)]),
        "linked": ([("linked", "A", None)], [("linked", "A", "Link")]),
        "new york": ([("new", "A", None), ("york", "B", None)], [("new york", "C", None)]),
        "lost": ([("lost", "A", None)], []),
        "found": ([], [("found", "A", None)]),
    }
    answer_with(page, lambda text, knowledge: answers[text][knowledge])
    enter(page, "\n".join(["linked", "", "new york", "lost", "found", *["same"] * 30]))
    assert [" ".join(row.split()) for row in page.locator("#changes li").all_inner_texts()] == [
        "Line 1 linked A linked to Link",
        "Line 3 new A york B → new york C",
        "Line 4 lost A → no entity",
        "Line 5 no entity → found A",
    ]
    for number, target in ((3, "mark[aria-pressed=true]"), (4, ".line[data-number='4']")):
        page.get_by_role("button", name=f"Line {number}").click()
        expect(page.locator(target)).to_be_focused()
        expect(page.locator(target)).to_be_in_viewport()


@pytest.mark.parametrize(
    ("edited", "number"), [("rome\nparis\nto paris", 3), ("paris\nrome and to paris", 2)]
)
def test_an_answer_moves_neither_the_focus_nor_the_choice(page, edited, number):
    names = ("rome", "paris")
    answer_with(page, lambda text, _: [(name, "A", None) for name in names if name in text])
    enter(page, "paris\nto paris")
    page.locator("mark").last.click()
    edit = "(box, text) => (box.value = text, box.dispatchEvent(new Event('input')))"
    page.locator("#text").evaluate(edit, edited)
    assert lines(page) == edited.split("\n")
    chosen = page.locator(f".line[data-number='{number}'] mark[aria-pressed=true]")
    expect(chosen).to_have_text("paris")
    expect(chosen).to_be_focused()


def test_the_text_survives_a_reload_an_example_and_a_visit_elsewhere(page):
    enter(page, "my own trip to lisbon")
    page.reload()
    assert lines(page) == ["my own trip to lisbon"]
    page.get_by_role("link", name="OpenAPI").click()
    page.wait_for_url("**/openapi.json")
    page.go_back()
    assert lines(page) == [page.input_value("#text")] == ["my own trip to lisbon"]
    for example in ("Typos", "Queries"):
        page.get_by_role("button", name=example).click()
    page.reload()
    page.get_by_role("button", name="Bring back my text").click()
    assert lines(page) == [page.input_value("#text")] == ["my own trip to lisbon"]


def test_the_examples_work_with_the_example_catalogue_and_a_queue_of_one(browser, tmp_path):
    kb = build(tmp_path / "kb", Path(__file__).parents[2] / "examples" / "catalogue.csv")
    with service("--kb", kb.path, "--queue", 1) as served, watched(browser, served.url) as page:
        statuses = set()
        page.on("response", lambda response: statuses.add(response.status))
        page.goto(served.url)
        for example in page.locator("[data-text]:visible").all():
            settle(page)
            example.click()
            assert "\n".join(lines(page)) == example.get_attribute("data-text")
            assert page.locator("mark").count() > 0
        page.get_by_role("button", name="A catalogue").click()
        for title in ("Anorak", "Flat white", "Skyr"):
            expect(page.locator("#changes")).to_contain_text(f"linked to {title}")
        assert 503 not in statuses


def test_on_a_phone_the_sheet_starts_at_its_top_and_close_stays(browser, served):
    phone = {"viewport": {"width": 340, "height": 640}, "is_mobile": True, "has_touch": True}
    with watched(browser, served.url, **phone) as page:
        page.goto(served.url)
        enter(page, "where is my cagoule\nwhere is my cagoule\n" + "x" * 300)
        page.locator("mark").first.tap()
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        page.locator(".entry code").scroll_into_view_if_needed()
        expect(page.locator("#details h2")).not_to_be_in_viewport()
        expect(page.locator("#close")).to_be_in_viewport(ratio=1)
        (second := page.locator("mark").nth(1)).tap()
        expect(page.locator("#details h2")).to_be_in_viewport()
        mark, sheet = second.bounding_box(), page.locator("#details").bounding_box()
        assert mark["y"] + mark["height"] <= sheet["y"]
        page.locator("#close").tap()
        expect(page.locator("#details")).to_be_hidden()


def test_firefox_tags_explains_and_remembers(served, tmp_path):
    texts = ["where is my cagoule", "بلیت lisbon را کی خریدی"]
    with firefox(tmp_path) as page:
        page.goto(served.url)
        page.fill("#text", "\n".join(texts))
        page.reload()
        page.wait_for_function(SETTLED)
        assert copied(page, LINE) == texts
        assert [line["direction"] for line in drawn(page, LINE)] == ["ltr", "rtl"]
        check_boxes(drawn(page, LINE)[0])
        page.click("mark")
        assert ANORAK["title"] in page.evaluate(
            "() => document.querySelector('#details').innerText"
        )


def test_typed_types_are_used_stay_text_and_survive_a_reload(page):
    page.fill("#text", "my cagoule for $5")
    page.fill("#types", "<jacket>, <jacket>")
    expect(page.locator("#error")).to_contain_text("the type '<jacket>'")
    page.fill("#types", "Jackets, money")
    page.reload()
    expect(page.locator("mark")).to_have_text(["cagoule", "$5"])
    page.locator("mark[title=money]").click()
    expect(page.locator("#explanation")).to_contain_text('"currency":"USD"')
    expect(page.locator("#explanation")).to_contain_text("Decided by a pattern.")
