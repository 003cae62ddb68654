"""The report in headless Chromium, opened from a file as a reader would."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from result_files import result, write_results

from threeq.core import Analysis
from threeq.report import write_report

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH, or its path in CHROMIUM")

MARKUP = "</script><b class=planted>{{ 7 }} {n} $& <!--"
ROWS = [
    result(
        "😀🔥 The battery died, and the battery is hot.",
        "negative",
        ("battery", "died", "quality", "negative"),
        ("battery", "hot", "quality", "negative"),
        confidence=0.99,
        what="The battery.",
        how="Let down.",
    ),
    result(
        "Batteries drain, but a bright screen (really).",
        "neutral",
        ("Batteries", "drain", "quality", "negative"),
        ("screen", "bright", "quality", "positive"),
        confidence=0.4,
    ),
    result("Loved it.", "positive", (None, "Loved", None, "positive"), confidence=0.6),
    result("Loved it.", "positive", (None, "Loved", None, "positive"), confidence=0.6),
    result("屏幕很清楚，物流太慢。", "negative", ("物流", "太慢", "delivery", "negative"), confidence=0.5),
    result("We walked on. " * 80 + "The soup was cold.", "negative", ("soup", "cold", "quality", "negative")),
    Analysis(text="", error="the text is blank"),
]
for number, row in enumerate(ROWS):
    row.input = {"product": "phone" if number < 3 else "W" * 80}


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser.new_page()
        browser.close()


@pytest.fixture
def show(tab, tmp_path):
    """Opens a report. Afterwards, the page must have logged no fault and asked for nothing but itself."""
    faults, requests = [], []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: requests.append(request.url),
    }
    output = tmp_path / "report.html"

    def open_report(rows=ROWS, width=1280, by="product", **options):
        write_report(write_results(tmp_path / "results.jsonl", rows), output, by=by, **options)
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(output.as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_report
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (faults, requests) == ([], [output.as_uri()])


def numbers(page, place="#rows"):
    return [int(text.split()[1]) for text in page.locator(f"{place} .number").all_inner_texts()]


def bars(page, kind, side):
    return page.locator(f".sides[data-kind={kind}] [data-side={side}] .topic")


def counts(bars):
    return list(zip(*(bars.locator(part).all_inner_texts() for part in (".name", ".count b")), strict=True))


def test_bars_count_rows_with_spellings_merged_and_implicit_aspects_counted(show):
    page = show()
    assert counts(bars(page, "aspect", "negative")) == [("battery", "2"), ("物流", "1"), ("soup", "1")]
    assert counts(bars(page, "aspect", "positive")) == [("screen", "1"), ("Implied, not named", "2")]
    assert counts(bars(page, "category", "negative")) == [("quality", "3"), ("delivery", "1")]
    assert counts(bars(page, "category", "positive")) == [("quality", "1"), ("No category", "2")]
    expect(page.locator(".ranking h4 small")).to_have_text(["out of 6 rows"] * 4)


def test_each_bar_opens_as_many_texts_as_it_counts(show):
    page = show()
    for bar in page.locator(".topic").all():
        bar.click()
        assert len(numbers(page)) == int(bar.locator(".count b").inner_text())
    page.locator(".group[data-group='1'] rect.positive").click()
    assert numbers(page) == [3]
    page.locator(".group[data-group='1'] .complaint").click()
    assert numbers(page) == [1, 2]
    page.locator(".total.negative").click()
    assert numbers(page) == [1, 5, 6]
    page.get_by_role("link", name="Rows with an error: 1").click()
    assert numbers(page) == [7]
    page.get_by_role("button", name="Clear filters").click()
    assert numbers(page) == [1, 2, 3, 4, 5, 6, 7]


def test_spans_are_marked_after_emoji_and_reasoning_opens_on_demand(show):
    card = show().locator("#rows .card").first
    expect(card.locator("mark.aspect")).to_have_text(["battery"])
    expect(card.locator("mark.opinion")).to_have_text(["died", "hot"])
    expect(card.locator(".text")).to_have_text(ROWS[0].text)
    expect(card.get_by_text("Let down.")).to_be_hidden()
    card.get_by_text("Reasoning").click()
    expect(card.get_by_text("Let down.")).to_be_visible()


def test_an_edited_text_gets_no_misplaced_mark(show):
    card = show([ROWS[4].model_copy(update={"text": "改过了：" + ROWS[4].text})]).locator("#rows .card")
    expect(card.locator("mark")).to_have_count(0)
    expect(card.locator(".quads")).to_contain_text("物流太慢")


def test_a_long_text_shows_its_opinion_and_opens_whole(show):
    text = show().locator("#rows .text").nth(5)
    assert text.inner_text().startswith("…")
    expect(text.locator("mark.aspect")).to_have_text("soup")
    text.get_by_role("button").click()
    expect(text).to_have_text(ROWS[5].text)


def test_a_row_with_many_opinions_shows_the_rest_on_demand(show):
    quads = [("lid", None, None, "negative")] * 20
    card = show([result("The lid.", "negative", *quads, input={"product": "pot"})]).locator("#rows .card")
    expect(card.locator(".quads .sign")).to_have_count(6)
    card.get_by_role("button", name="14 more").press("Enter")
    expect(card.locator(".quads .sign")).to_have_count(20)
    expect(card.locator(".quads")).to_be_focused()


def test_search_takes_words_as_typed(show):
    page = show()
    wanted = {
        "BATTER": [1, 2],
        "hot battery": [1],
        "(really": [2],
        ".*": [],
        "物流": [5],
        "🔥": [1],
        "#4": [4],
    }
    for query, rows in wanted.items():
        page.get_by_role("searchbox").fill(query)
        assert numbers(page) == rows, query


def test_the_least_sure_rows_come_first_and_a_repeat_once(show):
    page = show()
    assert numbers(page, "#doubts") == [2, 5, 3, 6, 1]
    expect(page.locator("#doubts .card").nth(2)).to_contain_text("Also in rows 4")


def test_without_confidences_only_contradicted_rows_are_listed(show):
    labels = [("negative", "llm"), ("positive", "llm"), ("positive", "memory")]
    rows = [
        ROWS[4].model_copy(update={"confidence": None, "polarity": p, "decided_by": d}) for p, d in labels
    ]
    page = show(rows)
    assert numbers(page, "#doubts") == [2]
    expect(page.locator("#doubts")).to_contain_text("no confidence")
    expect(page.locator("#doubts")).not_to_contain_text("Also in")


def test_the_keyboard_goes_from_a_bar_to_its_texts_and_back(show):
    page = show()
    bar = bars(page, "aspect", "negative").first
    bar.focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.type("drain")
    assert numbers(page) == [2]
    page.get_by_role("button", name="Back to the chart").press("Enter")
    expect(bar).to_be_focused()
    expect(bar).to_be_in_viewport()


def test_users_text_stays_text_everywhere(show):
    notes = dict.fromkeys(["what", "why", "how", "error", "decided_by"], MARKUP)
    row = result(MARKUP, "negative", (MARKUP, MARKUP, MARKUP, "negative"), input={MARKUP: MARKUP}, **notes)
    page = show([row], by=[MARKUP], title=MARKUP)
    bars(page, "aspect", "negative").click()
    for place in ("h1", ".group .name", "#rows .text", "#rows dd", ".topic .name", ".errors bdi"):
        expect(page.locator(place).first).to_have_text(MARKUP)
    expect(page.locator("#narrowed")).to_contain_text(MARKUP)
    expect(page.locator(".planted")).to_have_count(0)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_narrow_phone_needs_no_sideways_scrolling(show, language):
    page = show(width=320, language=language)
    bars(page, "aspect", "negative").nth(1).click()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    expect(page.locator("#rows .text")).to_have_attribute("lang", "zh-Hans")
    expect(page.locator("main")).not_to_contain_text("undefined")


def test_fifty_thousand_rows_are_searchable_and_only_a_few_are_drawn(show):
    """With -s it prints how long the page took to open."""
    filler = " It arrived on a Tuesday in a plain brown box, and I have used it most days since."
    rows = (
        row.model_copy(update={"text": f"{row.text}{filler} No. {n}!"})
        for n, row in enumerate(ROWS[:5] * 10_000)
    )
    page = show(rows)
    opened = page.evaluate("new Promise(done => requestAnimationFrame(() => done(performance.now())))")
    print(f"\n50,000 rows opened in {opened:.0f} ms")
    expect(page.locator("#found")).to_have_text("50,000 of 50,000 rows")
    assert page.locator("*").count() < 2000
    page.locator("#rows .more").click()
    assert numbers(page) == list(range(1, 61))
    page.get_by_role("searchbox").fill("49999!")
    assert numbers(page) == [50_000]
