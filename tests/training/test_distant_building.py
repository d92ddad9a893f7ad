"""`spanlore data mentions`, its templates, and the file that it writes."""

import json
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from support import knowledge, tiny_wiki
from support.tiny_wiki import typed

from spanlore import Document, SpanloreError
from spanlore.training.distant.building import LabelMap
from spanlore.training.distant.queries import read_domains
from spanlore.training.distant.records import (
    Annotated,
    GoldLink,
    Mention,
    MentionSet,
    read_mentions,
    write_mentions,
)

STARTER_DATA = Path(__file__).parents[2] / "starter-data"
LABELS = """\
other = ["", "Thing"]
narrow = {athlete = ["Athlete"], writer = ["Artist"]}
broad = {person = ["Athlete", "Other"], location = ["Place"]}
"""
HEADER = {"descriptions": {}, "noun_labels": []}
SENTENCE = {"source": "", "words": ["in", "Orn"], "mentions": [[1, 1, ["town"], [], None]]}


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wiki")
    knowledge.build(folder / "kb", tiny_wiki.write_dump(folder / "enwiki.xml"))
    tiny_wiki.write_wordnet(folder / "wordnet")
    (folder / "templates").mkdir()
    (folder / "templates" / "food.toml").write_text(tiny_wiki.TEMPLATES, encoding="utf-8")
    return folder


@pytest.fixture
def output(tmp_path):
    return tmp_path / "mentions.jsonl"


@pytest.fixture
def command(wiki, output):
    """The arguments. An option that is given again overrules the first."""

    def arguments(*options, articles=wiki / "enwiki.xml"):
        folders = "--kb", wiki / "kb", "--wordnet", wiki / "wordnet"
        return "data", "mentions", articles, *folders, "--output", output, "--queries", 60, *options

    return arguments


@pytest.fixture
def made(cli, command, output):
    def sentences(*options, source="articles", **articles):
        result = cli(*command(*options, **articles))
        assert result.status == 0, result.err
        return [each for each in read_mentions(output).sentences if each.source == source]

    return sentences


def texts(sentences):
    return {" ".join(each.words) for each in sentences}


def test_it_says_how_many_sentences_each_source_gave(cli, command, wiki, output):
    result = cli(*command("--templates", wiki / "templates", "--sentences", 5))
    assert result.out.split() == ["articles", "5", "sentences", "queries", "60", "sentences"]
    assert len(read_mentions(output).sentences) == 65


def test_a_linked_noun_is_a_mention_also_where_it_is_not_linked(made):
    (noise,) = [each for each in made() if "noise" in each.words]
    assert "music genre" in typed(noise)["free jazz"]


def test_an_archive_gives_the_sentences_of_a_dump(made, file, tmp_path):
    with tarfile.open(tmp_path / "enwiki.tar", "w") as archive:
        for number, text in enumerate(tiny_wiki.ARTICLES.values()):
            archive.add(file(f"{number}.txt", text), f"{number}.txt")
    assert texts(made(articles=tmp_path / "enwiki.tar")) == texts(made())


def test_slots_take_their_values_and_the_names_of_entries(made, wiki):
    queries = made("--templates", wiki / "templates", source="queries")
    mentions = [(name, types) for each in queries for name, types in typed(each).items()]
    towns = {name for name, types in mentions if "town" in types}
    dishes = {name for name, types in mentions if types[:3] == ("dish", "meal", "food")}
    assert len(towns) > 1 and towns <= set(tiny_wiki.TOWNS)
    assert towns | dishes == {name for name, _ in mentions}
    assert {"rye bread", "crème brûlée"} < dishes
    assert all(m.link.ids for each in queries for m in each.mentions if "town" in m.types)
    assert "{" not in "".join(texts(queries))


def test_a_query_is_left_out_if_too_few_entries_have_its_kind(made, file):
    folder = file("a.toml", 'templates = ["{a}", "hi"]\nslots.a.kinds = ["planet"]').parent
    assert texts(made("--templates", folder, source="queries")) == {"hi"}


def test_labelled_files_name_types_in_words_and_may_leave_words_unknown(made, file):
    spans = [(1, 1, "Singer, vocal star,"), (3, 4, "?")]
    document = Document.from_words(["play", "mira", "on", "my", "radio"], spans)
    path = file("own.jsonl", knowledge.json_lines(document.to_dict(), {"text": "", "entities": []}))
    (sentence,) = made("--labelled", path, source="own")
    assert typed(sentence)["mira"][:3] == ("singer", "vocal star", "musician")
    assert sentence.unknown == [3, 4]


def test_excluded_text_is_left_out_of_every_source(made, wiki, file):
    options = "--templates", wiki / "templates"
    path = file("test.txt", "the weather was cold all week\nCafé with rye bread\n")
    for source, text in [
        ("articles", "The weather was cold all week ."),
        ("queries", "café with rye bread"),
    ]:
        kept = texts(made(*options, "--exclude", path, source=source))
        assert text in texts(made(*options, "--sentences", 100, source=source))
        assert text not in kept
        assert len(kept) > 10


def test_an_article_with_several_excluded_sentences_is_left_out_whole(made, file):
    lines = ["the weather was cold all week", "she plays free jazz at home"]
    assert "Ana Reis is a Spanish striker ." in texts(made("--exclude", file("a.txt", lines[0])))
    path = file("b.txt", "\n".join([*lines, "she met quill varga near the gate"]))
    assert not any("Reis" in text for text in texts(made("--exclude", path)))


def test_a_seed_gives_the_same_file_in_every_process(cli, command, wiki, file, output):
    options = "--templates", wiki / "templates", "--labels", file("labels.toml", LABELS)
    options += "--exclude", file("test.txt", "hello there"), "--sentences", 8
    written = []
    for hash_seed in "12":
        arguments = [sys.executable, "-m", "spanlore", *map(str, command(*options))]
        subprocess.run(arguments, env=os.environ | {"PYTHONHASHSEED": hash_seed}, check=True)
        written.append(output.read_bytes())
    assert cli(*command(*options, "--seed", 2)).status == 0
    assert written[0] == written[1] != output.read_bytes()


def test_types_are_mapped_to_the_models_labels(made, file, output):
    path = file("labels.toml", LABELS)
    labels = LabelMap.read(path).labels
    assert labels(["person", "writer", "athlete"]) == ["Artist", "Athlete"]
    assert labels(["location", "person"]) == ["Athlete", "Other"]
    assert (labels(["dish"]), labels([])) == (["", "Thing"], [])
    mentions = [m for each in made("--labels", path) for m in each.mentions]
    assert {m.labels for m in mentions if "town" in m.types} == {("Place",)}
    assert read_mentions(output).noun_labels == ["", "Thing"]


def test_the_starters_templates_are_valid():
    folder = STARTER_DATA / "queries"
    assert len(read_domains(folder)) == len(list(folder.iterdir())) > 0


def test_the_starters_map_names_only_labels_that_it_has(starter):
    table = LabelMap.read(STARTER_DATA / "labels.toml")
    lists = [table.other, *table.narrow.values(), *table.broad.values()]
    assert {label for each in lists for label in each} == {"", *starter.labels}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("templates = [", "is not TOML"),
        ("templates = []\n[slots]", "templates: List should have at least 1"),
        ('templates = ["a"]\nplane = ["b"]\n[slots]', "plane: Extra inputs"),
        ('templates = ["a"]\nweight = inf\n[slots]', "weight: .* finite"),
        ('templates = ["{a}"]\n[slots]', r"toml: the slot a in '\{a\}' is not defined"),
        ('templates = ["a"]\nplain = ["{b}"]\n[slots]', "the slot b"),
        ('templates = ["{a b}"]\n[slots]', "stray brace"),
        ('templates = [" "]\n[slots]', "has no words"),
        ('templates = ["{a}"]\nslots.a.values = [""]', "slots.a: '' has no words"),
        ('templates = ["{a}"]\nslots.a.values = ["{b}"]', "slots.a: the slot b"),
        ('templates = ["{a}"]\nslots.a.types = ["dish"]', "neither kinds nor values"),
        (tiny_wiki.TEMPLATES.encode("utf-16"), "Save it as UTF-8"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_mistake_in_templates_names_its_file_and_place(file, text, problem):
    with pytest.raises(SpanloreError, match=problem) as error:
        read_domains(file("food.toml", text).parent)
    assert "food.toml" in str(error.value)


def test_templates_may_come_from_windows_or_a_mac(file, wiki):
    file("._food.toml", b"\x00\x05\x16\x07\xff")
    path = file("food.toml", "\ufeff" + tiny_wiki.TEMPLATES.replace("\n", "\r\n"))
    assert read_domains(path.parent) == read_domains(wiki / "templates")


def test_wrong_inputs_are_refused_and_nothing_is_written(
    cli, command, wiki, file, tmp_path, output
):
    labels, empty = file("labels.toml", 'narrow = {town = "Place"}'), tmp_path / "empty"
    empty.mkdir()
    assert "neither a dump" in cli(*command(articles=labels)).error
    assert "gone.xml" in cli(*command(articles=tmp_path / "gone.xml")).error
    assert "has no data.noun" in cli(*command("--wordnet", empty)).error
    assert "no .toml files" in cli(*command("--templates", empty)).error
    assert "narrow.town: Input should be a valid list" in cli(*command("--labels", labels)).error
    assert "is a pack" in cli(*command("--kb", "builtin")).error
    assert "is a folder" in cli(*command("--output", empty)).error
    assert "is the input" in cli(*command("--labels", labels, "--output", labels)).error
    assert "is the input" in cli(*command("--templates", tmp_path, "--output", labels)).error
    manifest = wiki / "kb" / "knowledge.json"
    assert "Choose another --output" in cli(*command("--output", manifest)).error
    assert not output.exists()


def test_knowledge_of_another_wiki_is_pointed_out(cli, command, tmp_path):
    kb = knowledge.base_of(tmp_path / "kb", {"title": "Vega", "kind": "star"}).path
    assert "teach no linking" in cli(*command("--kb", kb)).err
    dump = tiny_wiki.write_dump(tmp_path / "a.xml", {"A": "They all went to [[Bredal]] then."})
    assert "entry with a kind" in cli(*command("--kb", kb, articles=dump)).error


def test_the_file_gives_back_what_was_written(output):
    mention = Mention(0, 1, ("town",), ("Place", ""), GoldLink(["wiki:1"], 3))
    sentence = Annotated("a", ["São", "Tomé", "🙂", "tea"], [mention], [2], [[3, 3]])
    write_mentions(output, written := MentionSet([sentence], {"town": "a place"}, [""]))
    read = read_mentions(output)
    assert read._replace(checksum="") == written
    assert read.without([Document("são tomé 🙂 TEA")]).sentences == []
    assert read.without([Document("são tomé")]).sentences == [sentence]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"words": "in Orn"}, "no file of mentions"),
        ({"words": [], "mentions": []}, "no file of mentions"),
        ({"mentions": [[1, 1, "town", [], None]]}, "no file of mentions"),
        ({"mentions": [[1, 1, [7], [], None]]}, "no file of mentions"),
        ({"mentions": [[1.0, 1, [], [], None]]}, "no file of mentions"),
        ({"mentions": [[1, 1, [], [], ["wiki:1", 0]]]}, "no file of mentions"),
        ({"mentions": [[1, 2, [], [], None]]}, "2 words"),
        ({"mentions": [[1, 0, [], [], None]]}, "2 words"),
        ({"unknown": [-1]}, "2 words"),
        ({"nouns": [[0, 2]]}, "2 words"),
    ],
    ids=json.dumps,
)
def test_a_wrong_sentence_is_refused_with_its_line(file, change, problem):
    path = file("m.jsonl", knowledge.json_lines(HEADER, SENTENCE, SENTENCE | change))
    with pytest.raises(SpanloreError, match=f"m.jsonl:3: .*{problem}"):
        read_mentions(path)


def test_a_file_needs_its_header_and_a_sentence(file):
    with pytest.raises(SpanloreError, match=":1: this is no file of mentions"):
        read_mentions(file("a.jsonl", knowledge.json_lines(SENTENCE)))
    with pytest.raises(SpanloreError, match="holds no sentences"):
        read_mentions(file("b.jsonl", knowledge.json_lines(HEADER)))
    with pytest.raises(SpanloreError, match=":1: this is no file of mentions"):
        read_mentions(file("c.jsonl", knowledge.json_lines(HEADER | {"descriptions": {"a": None}})))


@pytest.mark.parametrize("lang", ["es", "fa", "fr", "it", "pt", "uk"])
def test_the_written_sentences_are_well_marked_and_have_every_label(lang, starter):
    text = (STARTER_DATA / "multilingual" / "sentences" / f"{lang}.txt").read_text(encoding="utf-8")
    name = re.compile(r"\[[^\[\]|\n]+\|([^\[\]|\n]+)\]")
    assert set(name.findall(text)) == set(starter.labels)
    assert set("[]|").isdisjoint(name.sub("", text))
