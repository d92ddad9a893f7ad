"""`teach`: its labels, refusals and report, and the commands of docs/shop.md."""

import csv
import json
import random
import re
import shlex
from contextlib import chdir

import pytest
from support import toy
from support.service import service
from support.shop import shop

import spanlore
from spanlore import Document, Entity, SpanloreError
from spanlore.training.partial_labels import UNKNOWN
from spanlore.training.teaching.labelling import partly_labelled, revised, with_ruled_out
from spanlore.training.teaching.report import doubted_names, report_text, worth_labelling
from spanlore.typeset.definitions import TypeDefinition, TypeSet

TYPES = TypeSet((TypeDefinition("colour"),), never=("sterling",))
BRANDS, COLOURS, PRODUCTS = ["Acme", "Globex"], ["Navy", "Peach"], ["Bedding", "Rug", "Sofa"]
FRAMES = ["{1} {2}", "{0} {2}", "we like a {1} {2}", "is it {0}", "{1} and teal {2}", "{2} AB-1234"]


def tagged(text, *found):
    """Each entity is a word of the text, a source and a score."""
    entities = [
        Entity(at := text.index(word), at + len(word), word, "colour", score, source=source)
        for word, source, score in found
    ]
    return Document(text, entities)


def queries(count):
    chance = random.Random(0)
    columns = BRANDS, COLOURS, PRODUCTS
    return [
        chance.choice(FRAMES).format(*(chance.choice(each).lower() for each in columns))
        for _ in range(count)
    ]


def test_words_that_nothing_matched_are_unknown_unless_they_are_common():
    log = [
        tagged("show navy sterling", ("show", "entry", 0.01), ("navy", "entry", 0.9)),
        tagged("show dusty rose", ("rose", "model", 0.4)),
        tagged("show teal", ("teal", "rule", 1.0)),
        tagged("show sterling", ("sterling", "model", 0.99)),
    ]
    assert [toy.found(each) for each in partly_labelled(log, TYPES)] == [
        [("navy", "colour")],
        [("dusty rose", UNKNOWN)],
        [("teal", "colour")],
        [],
    ]
    assert doubted_names(log) == ["show"]
    assert 'never = ["show"]' in report_text(log, log, ["colour"])


def test_a_match_that_tagging_ruled_out_is_doubted(tmp_path):
    document = tagged("go green in navy", ("navy", "entry", 0.9))
    assert doubted_names([with_ruled_out(document, TYPES, [shop(tmp_path / "kb")])]) == ["green"]


def test_a_confident_answer_overrules_a_match_but_no_rule():
    text = "dark navy light teal sage"
    first = tagged(text, ("navy", "entry", 0.9), ("teal", "rule", 1.0))
    answer = tagged(text, ("dark navy", "", 0.9), ("light teal", "", 0.99), ("sage", "", 0.7))
    (second,) = partly_labelled([revised(first, answer)], TYPES)
    sure = [name for name, label in toy.found(second) if label != UNKNOWN]
    assert sure == ["dark navy", "teal"]


def test_common_doubts_are_offered_for_labelling_first_and_once():
    log = [
        tagged("ecru rug", ("ecru", "", 0.5)),
        tagged("sage rug", ("sage", "", 0.5)),
        tagged("sage sofa", ("sage", "", 0.6)),
        tagged("a rug"),
    ]
    chosen = worth_labelling(log, log, {each.text: 1 for each in log})
    assert [each.text for each in chosen] == ["sage rug", "ecru rug"]


def test_teaching_with_too_little_to_go_on_is_refused_with_the_cause(model, tmp_path):
    texts, kb = [f"we like it {number}" for number in range(30)], shop(tmp_path / "kb").path

    def refusal(texts, types, **more):
        with pytest.raises(SpanloreError) as error:
            spanlore.teach(texts, types=types, model=model, output=tmp_path / "out", **more)
        return str(error.value)

    assert "too few" in refusal(texts[:3] * 20, "food")
    assert "there is no catalogue" in refusal(texts, "food")
    assert "It has: Colours, brand" in refusal(texts, "food", kb=kb)
    assert "only 0 of 30 texts" in (message := refusal(texts, "colour", kb=kb))
    assert "seldom occur" in message
    assert "is none of the types" in refusal(texts, "food", labelled=toy.sentences(9))
    assert not (tmp_path / "out").exists()


def test_the_commands_of_the_shop_guide_work(model, cli, tmp_path, request):
    page = (request.config.rootpath / "docs" / "shop.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL)
    lines = [line for kind, text in blocks if kind == "sh" for line in text.splitlines()]
    *commands, serve, curl = (shlex.split(line)[1:] for line in lines)
    write_shop_files(tmp_path, dict(blocks))
    # The toy model stands in for the starter, and needs higher rates.
    quick = ["--set", "learning_rate=3e-3", "--set", "head_learning_rate=1e-2"]
    quick += ["--set", "min_steps=45", "--set", "batch_size=16", "--set", "export=none"]
    further = {"teach": ["--model", model, *quick], "train": [*quick, "--set", "replay=100"]}
    with chdir(tmp_path):
        results = [cli(*each, *further.get(each[0], ())) for each in commands]
        assert [each.err for each in results if each.status] == []
        with service(*serve[1:]) as running:
            (served,) = running.ask("/v1/tag", curl[-1]).json["documents"]

    def found(record):
        return [(each["text"], each["label"]) for each in record["entities"]]

    _, untrained, taught, tagging, config, *_ = results
    navy, bedding = ("navy", "colour"), ("bedding", "product type")
    assert found(untrained.json) == [navy, ("teal", "colour"), bedding]
    assert re.search(r"product type .* \d+ +\d+", taught.out)
    assert found(tagging.json) == [navy, bedding]
    assert 'value="product type"' in config.out
    assert found(served) == [("sage", "colour"), ("rug", "product type"), ("AB-1234", "sku")]
    tasks = json.loads((tmp_path / "runs/shop/to-label.json").read_text())
    assert tasks
    assert all(task["data"]["text"] and "predictions" in task for task in tasks)


def write_shop_files(folder, blocks):
    with (folder / "products.csv").open("w", newline="") as file:
        rows = [(f"p{at}", BRANDS[at % 2], COLOURS[at % 2], PRODUCTS[at]) for at in range(3)]
        csv.writer(file).writerows([("id", "Brand", "Colour", "Product type"), *rows])
    region = {"value": {"start": 0, "end": 4, "labels": ["Colour"]}}
    task = {"data": {"text": "ecru"}, "annotations": [{"result": [region]}]}
    (folder / "labelled.json").write_text(json.dumps([task]))
    (folder / "queries.txt").write_text("\n".join(queries(200)))
    (folder / "types.toml").write_text(blocks["toml"])
    (folder / "fixes.jsonl").write_text(blocks["json"])
