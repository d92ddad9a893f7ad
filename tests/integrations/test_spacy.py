import subprocess
import sys

import pytest
import spacy
from support.knowledge import base_of

import spanlore

TEXTS = ["hey jude by the beatles", "", "🚀 she moved to  lisbon", "where is my cagoule"]


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("spanlore", config=config)
    return nlp


def ents(doc):
    return [(e.start_char, e.end_char, e.label_, e._.spanlore_score) for e in doc.ents]


def test_pipe_gives_what_tag_gives_in_one_batch(starter, monkeypatch):
    expected = [
        [(e.start, e.end, e.label, e.score) for e in each.entities]
        for each in starter.tag_many(TEXTS)
    ]
    nlp, sizes, real = pipeline(kb=None), [], spanlore.Recognizer._tag_batch
    monkeypatch.setattr(
        spanlore.Recognizer,
        "_tag_batch",
        lambda s, own, query: sizes.append(len(own)) or real(s, own, query),
    )
    assert list(map(ents, nlp.pipe(TEXTS))) == expected
    assert [size for size in sizes if size] == [len(TEXTS)]
    assert ents(nlp(TEXTS[0])) == expected[0]


def test_the_entry_is_the_kb_id(tmp_path):
    base = base_of(tmp_path / "kb", {"id": "sku-4", "title": "cagoule", "kind": "rain jacket"})
    (entity,) = pipeline(kb=str(base.path), coarse=True)(TEXTS[-1]).ents
    assert (entity.kb_id_, entity.label_) == ("sku-4", "PROD")


@pytest.mark.parametrize(("overwrite", "first"), [(False, "jude"), (True, "hey jude")])
def test_earlier_entities_stay_unless_it_is_told_otherwise(overwrite, first):
    nlp = pipeline(overwrite_ents=overwrite)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "X", "pattern": "jude"}])
    doc = nlp(TEXTS[0])
    assert [each.text for each in doc.ents] == [first, "the beatles"]
    assert [each.text for each in doc.spans["spanlore"]] == ["hey jude", "the beatles"]


def test_entities_inside_one_token_grow_to_it():
    nlp = pipeline()
    doc = nlp(spacy.tokens.Doc(nlp.vocab, ["flights", "from", "chicago to lisbon"]))
    assert [each.text for each in doc.ents] == ["chicago to lisbon"]


def test_a_wrong_setting_shows_at_once():
    with pytest.raises(spanlore.SpanloreError, match="no type 'Nope'"):
        pipeline(only=["Nope"])


@pytest.mark.slow
def test_a_saved_pipeline_loads_elsewhere_and_runs_in_processes(tmp_path):
    pipeline(only=["GRP"]).to_disk(tmp_path)
    code = (
        f"import spacy; nlp = spacy.load({str(tmp_path)!r});"
        f"print([doc.ents for doc in nlp.pipe({TEXTS[:2]}, n_process=2, batch_size=1)])"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert run.stdout.strip() == "[(the beatles,), ()]", run.stderr


def test_the_setting_lang_goes_before_the_pipelines_language():
    def day(**config):
        return pipeline(kb=None, types="date", **config)("3/4/2026").ents[0]._.spanlore_value

    assert (day(lang="en-US"), day(lang="fr")) == ("2026-03-04", "2026-04-03")
