import random
import unicodedata

import pytest
from rapidfuzz.distance import OSA
from support.knowledge import base_of, build, json_lines, named

from spanlore.knowledge.entry import MatchKind
from spanlore.knowledge.indexes.near import NearIndex
from spanlore.text.document import Document

ENTRIES = [
    {"title": "São Paulo", "lang": "en", "text": "A city.", "titles": {"uk": "Сан-Паулу"}},
    {"title": "São Paulo", "lang": "pt", "text": "Uma cidade."},
    {"title": "São Paulo FC", "lang": "en", "text": "A club.", "aliases": ["Tricolor"]},
    {"title": "Mercury (planet)", "lang": "en", "text": "A planet."},
    {"title": "Mercury", "lang": "en"},
    *({"title": each} for each in ("臺灣大學", "کتاب\u200cخانه", "!!!", "...", "AT&T", "Ødegaard")),
    *({"title": each} for each in ("दिल्ली", "Playstation", "Weißensee", "Spider-Man")),
]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return base_of(tmp_path_factory.mktemp("names") / "kb", *ENTRIES)


def found(base, text):
    words = Document(text).words
    return [base.entry(match.matches[0]).title for match in base.names.find(words)]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("to SAO PAULO fc today", ["São Paulo", "São Paulo FC"]),
        (unicodedata.normalize("NFD", "são  paulo"), ["São Paulo"]),
        ("他在台湾大学读书", ["臺灣大學"]),
        ("کتابخانه ملی", ["کتاب\u200cخانه"]),
        ("كتاب خانه", ["کتاب\u200cخانه"]),
        ("दिल्ली में", ["दिल्ली"]),
        ("a play station, spiderman", ["Playstation", "Spider-Man"]),
        ("at&t and odegaard in weissensee", ["AT&T", "Ødegaard", "Weißensee"]),
        ("the band !!! ...", ["!!!"]),
        ("mercurys paulo", []),
        ("", []),
    ],
)
def test_every_known_name_is_found(base, text, titles):
    assert found(base, text) == titles


def test_a_match_has_the_edges_of_its_words(base):
    matches = base.names.find(["in", '"', "são", "paulo", '"', "."])
    assert [(match.first, match.last) for match in matches] == [(2, 3)]


def test_a_match_says_how_it_matched(base, file, tmp_path):
    ways = {
        "são paulo": MatchKind.TITLE,
        "mercury": MatchKind.SHORT_TITLE,
        "tricolor": MatchKind.ALIAS,
    }
    for name, how in (ways | {"сан паулу": MatchKind.OTHER_LANGUAGE}).items():
        assert base.names.look_up(name)[0].kind == how
    names = build(tmp_path / "kb", file("list.txt", "orn\n")).names
    assert names.look_up("Orn")[0].kind == MatchKind.BARE_NAME


def test_described_entries_and_the_texts_language_come_first(base):
    assert [entry.title for entry in named(base, "mercury")] == ["Mercury (planet)", "Mercury"]
    for lang in ("en", "pt"):
        assert named(base, "sao paulo", lang=lang)[0].lang == lang


def test_a_name_that_very_many_share_gives_a_capped_list(file, tmp_path):
    entries = [{"title": "Orn", "id": n} for n in range(50_000)]
    content = json_lines(*entries, {"title": "Orn", "text": "A lake."})
    entries = named(build(tmp_path / "kb", file("a.jsonl", content)), "orn")
    assert len(entries) == 8
    assert entries[0].text == "A lake."


@pytest.mark.parametrize(
    ("typed", "near"),
    [
        ("tricolro", [("São Paulo FC", 1)]),
        ("plystatoin", [("Playstation", 2)]),
        ("odegard", [("Ødegaard", 1)]),
        ("odgard", []),
        ("at&x", []),
        ("x" * 5000, []),
    ],
    ids=["a swap", "two typos", "an accent too", "two in a short name", "too short", "too long"],
)
def test_near_matches(base, typed, near):
    assert [(base.entry(each).title, each.edits) for each in base.names.near(typed)] == near


@pytest.mark.parametrize("letters", ["abc", "жзи"])
def test_near_keys_are_those_that_comparing_with_every_key_finds(file, tmp_path, letters):
    chance = random.Random(1)
    words = ["".join(chance.choices(letters, k=chance.randint(3, 12))) for _ in range(5200)]
    keys, typed = set(words[:5000]), words[5000:]
    build(tmp_path / "kb", file("names.txt", "\n".join(keys)))
    index = NearIndex(next(tmp_path.glob("kb/segment-*")))
    for word in typed:
        for edits in (1, 2):
            expected = {key for key in keys if OSA.distance(word, key) == edits}
            assert index.keys(word, edits) == expected
