"""Exact types in English: what is found, with which value, and what is left alone."""

import datetime
import json
import subprocess
import sys
import time
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spanlore import SpanloreError
from spanlore.typeset.exact import EXACT_TYPES, find_exact
from spanlore.typeset.exact.language import LANGUAGES

WEDNESDAY = datetime.date(2026, 3, 4)


def found(text, wanted=EXACT_TYPES, **options):
    entities = find_exact(text, wanted, today=WEDNESDAY, **options)
    return [(each.text, each.label, each.value) for each in entities]


def rows(table):
    """Each row has a text with its entity in brackets, and the value."""
    return [tuple(line.strip().rsplit(" = ", 1)) for line in table.strip().splitlines()]


def check(marked, label, value, **options):
    span = marked[marked.index("[") + 1 : marked.index("]")]
    text = marked.replace("[", "").replace("]", "")
    assert found(text, [label], **options) == [(span, label, value)]


DATES = """
    weather [tomorrow] = 2026-03-05
    [the day after tomorrow] = 2026-03-06
    table for 6 on [friday] = 2026-03-06
    [wednesday] = 2026-03-04
    [next friday] at 7pm = 2026-03-13
    [last friday] = 2026-02-27
    open since [monday] = 2026-03-02
    [tuesday next week] = 2026-03-10
    on [sat] = 2026-03-07
    [friday the 13th] = 2026-03-13
    [Monday, March 2] = 2026-03-02
    [may 3rd] = 2026-05-03
    on [may 3] we leave = 2026-05-03
    [Jan. 8] = 2027-01-08
    since [jan 8] = 2026-01-08
    [feb 29] = 2028-02-29
    table for 2 [march 5th] = 2026-03-05
    [April the twenty-seventh, 2022] = 2022-04-27
    the [3rd of june] = 2026-06-03
    [june 3 next year] = 2027-06-03
    [june third twenty twenty one] = 2021-06-03
    [15-Jan-2024] = 2024-01-15
    [15-jan-24] = 2024-01-15
    [3 june 24] = 2024-06-03
    [june 3 '24] = 2024-06-03
    [june 3]-5, 2024 = 2024-06-03
    [2026-12-25] = 2026-12-25
    [2026-12-25T10:30:00Z] = 2026-12-25T10:30:00Z
    [25/12/2026] = 2026-12-25
    [12/25/99] = 1999-12-25
    [in 3 days] = 2026-03-07
    [two weeks ago] = 2026-02-18
    [a week from friday] = 2026-03-13
    [seven years from now] = 2033-03-04
    [next week] = 2026-W11
    [last month] = 2026-02
    in [june] = 2026-06
    [last may] = 2025-05
    [march 2024] = 2024-03
    films from [1999] = 1999
"""
TIMES = """
    next friday at [7pm] = 19:00
    [12 AM] = 00:00
    [12:15 p.m.] = 12:15
    [seven thirty pm] = 19:30
    [seven oh five am] = 07:05
    for 2 [10 pm] = 22:00
    for [19:52] = 19:52
    [02:02:30] = 02:02:30
    tonight at [7] = 19:00
    dinner at [7:30] = 19:30
    at [8] tomorrow morning = 08:00
    [twenty two o'clock] = 22:00
    [half past six in the evening] = 18:30
    [quarter to 12 pm] = 11:45
    at [ten to seven pm] = 18:50
    [half 7 pm] = 19:30
    [2 at night] = 02:00
    at [noon] = 12:00
    dinner at [midnight] = 00:00
"""
DURATIONS = """
    for [two hours] = PT2H
    in [3 days] = P3D
    [half an hour] = PT30M
    [an hour and a half] = PT1H30M
    [two and a half hours] = PT2H30M
    in [twenty one hours and one second] = PT21H1S
    [1h30m] = PT1H30M
    [1 min 40 s] = PT1M40S
    [90 mins] = PT90M
    a [2-week] trip = P2W
    [2 weeks and 3 days] = P17D
    [1.5 years] = P1Y6M
    for [a week] = P1W
"""
MONEY = """
    under [$50] = 50 USD
    [$1,299.99] = 1299.99 USD
    [€1.299,99] = 1299.99 EUR
    [$27 000] = 27000 USD
    [$5]-10k = 5000 USD
    [$500]-10k = 500 USD
    [£5k] = 5000 GBP
    [$2.5 million] = 2500000 USD
    [$5 cad] = 5 CAD
    2 [$5] bills = 5 USD
    [twenty five bucks] = 25 USD
    [a hundred and five euros] = 105 EUR
    [two thousand five hundred dollars] = 2500 USD
    [half a million dollars] = 500000 USD
    [five dollars and twenty cents] = 5.2 USD
    [rs. 1,50,000] = 150000 INR
    [usd 30] = 30 USD
"""
QUANTITIES = """
    [2 lbs] of beef = 2 pound
    [2 pounds] of beef = 2 pound
    iphone 15 [128gb] = 128 gigabyte
    iphone 15 [128 gb] = 128 gigabyte
    [55-inch] tv = 55 inch
    [55"] tv = 55 inch
    [1 1/2 cups] = 1.5 cup
    [1½ cups] = 1.5 cup
    [three and a quarter inches] = 3.25 inch
    [.5 oz] = 0.5 ounce
    [5 ft 10 in] = 70 inch
    [5'10"] = 70 inch
    [-5°C] = -5 celsius
    [two point five litres] = 2.5 liter
    [5 g] of salt = 5 gram
    [60 mph] = 60 mile-per-hour
"""
NO_VALUES = """
    may i|march of the penguins|who is in march of the penguins|2 in 1|2in1 laptop|2-in-1|iphone 15
    may 2 people come|this may be|table for 2 in paris|5g phone|3m tape|4k tv|80s music|euro 2024
    the sun is out|he sat down|black friday deals|every monday|first monday of may|feb 30
    twice a week|a second chance|john 3:16|16:9 monitor|python 3.11.7|version 1.2.10|rate it at 5
    friday after next|the day before friday|point five kg|32w 34l jeans|10w-40 oil|size 10 m
    midnight cowboy|50 cent|xr-15 m|main.py|order 4155552671|nineteen ninety nine dollars
    the last week of june|a few hundred dollars|2 w/ kids|play "route 66"|3 v 3|13/13/2026|25:61
"""


@pytest.mark.parametrize(
    ("label", "marked", "value"),
    [
        (label, *row)
        for label, table in {"date": DATES, "time": TIMES, "duration": DURATIONS}.items()
        for row in rows(table)
    ],
)
def test_dates_times_and_durations_are_iso_8601(label, marked, value):
    check(marked, label, value)


@pytest.mark.parametrize(
    ("label", "key", "marked", "value"),
    [("money", "currency", *row) for row in rows(MONEY)]
    + [("quantity", "unit", *row) for row in rows(QUANTITIES)]
    + [("percent", "unit", "[20%] off", "20 percent")]
    + [("percent", "unit", "[two point five per cent]", "2.5 percent")],
)
def test_amounts_have_a_currency_or_unit(label, key, marked, value):
    amount, name = value.split()
    check(marked, label, {"amount": json.loads(amount), key: name})


@pytest.mark.parametrize(
    ("marked", "label", "value"),
    [
        ("write to [Ann.Lee+x@Example.COM].", "email", "Ann.Lee+x@example.com"),
        (
            "see ([https://example.com/2026-03-04?a=5%]).",
            "url",
            "https://example.com/2026-03-04?a=5%",
        ),
        ("on [amazon.co.uk], please", "url", "https://amazon.co.uk"),
        ("call [+44 20 7946 0958] now", "phone", "+442079460958"),
    ],
)
def test_addresses(marked, label, value):
    check(marked, label, value)
    assert len(found(marked.replace("[", "").replace("]", ""))) == 1


@pytest.mark.parametrize("text", NO_VALUES.replace("\n    ", "|").strip("|\n").split("|"))
def test_look_alikes_are_left_alone(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("text", "region", "value"),
    [
        ("03/04/2026", None, None),
        ("03/04/2026", "US", "2026-03-04"),
        ("03/04/2026", "gb", "2026-04-03"),
        ("(415) 555-2671", None, None),
        ("(415) 555-2671", "US", "+14155552671"),
        ("$5", "CA", {"amount": 5, "currency": "CAD"}),
        ("5 pesos", None, {"amount": 5, "currency": None}),
        ("20 pounds", "GB", {"amount": 20, "currency": "GBP"}),
        ("20 pounds", "US", {"amount": 20, "unit": "pound"}),
        ("monday the 13th", None, None),
    ],
)
def test_the_region_settles_what_the_text_leaves_open(text, region, value):
    assert [(span, got) for span, _, got in found(text, region=region)] == [(text, value)]


def test_a_language_tag_brings_its_region():
    assert found("03/04/2026", lang="en-GB") == [("03/04/2026", "date", "2026-04-03")]


def test_an_unknown_region_is_refused():
    with pytest.raises(SpanloreError, match="such as US, GB"):
        found("$5", region="UK")


def test_a_range_shares_its_half_of_the_day():
    assert [value for *_, value in found("from 7:30 to 9pm")] == ["19:30", "21:00"]
    assert [value for *_, value in found("9:00 to 5:30")] == ["09:00", "17:30"]
    assert [value for *_, value in found("22:00 to 6:00")] == ["22:00", "06:00"]


def test_a_month_later_is_never_a_day_too_far():
    [entity] = find_exact("in 1 month", ["date"], today=datetime.date(2026, 1, 31))
    assert (entity.value, entity.source) == ("2026-02-28", "pattern")


PIECES = """
    1 2 12 30 0 2026 1,5 1.000 99999999999999999999 ½ ² ٣ one half a hundred and of the in at to
    ago from next last may friday week hours years pm $ € % ft ' " - / : . , @ + a.com h uhr
    三 点 月 年 万 半 下 कल \ud800 \u200c İ ß
"""


@settings(max_examples=300, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(PIECES.split()), st.sampled_from(["", " ", " "])), max_size=12
    ),
    st.sampled_from(LANGUAGES),
)
def test_any_text_gives_ordered_entities_that_json_can_hold(pieces, lang):
    text = "".join(piece + gap for piece, gap in pieces)
    entities = find_exact(text, EXACT_TYPES, lang=lang, today=WEDNESDAY)
    assert all(each.text == text[each.start : each.end] != "" for each in entities)
    assert all(left.end <= right.start for left, right in pairwise(entities))
    json.dumps([each.value for each in entities], allow_nan=False)


@pytest.mark.parametrize(
    "piece", ["1", "1 ", "1,", "one ", "a.", "a@b.", "1 hour ", "2 march ", "+1 "]
)
def test_time_is_linear(piece):
    def seconds(count):
        start = time.process_time()
        found(piece * count)
        return time.process_time() - start

    seconds(10)
    assert seconds(8000) < 24 * max(seconds(1000), 0.01)


def test_the_libraries_load_only_when_asked_for_and_name_their_extra():
    program = """
import sys
sys.modules["phonenumbers"] = None
from spanlore.typeset.exact import find_exact
assert find_exact("$5", ["brand"]) == [] and "babel" not in sys.modules
find_exact("$5", ["money"])
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "Install the 'exact' extra" in result.stderr
