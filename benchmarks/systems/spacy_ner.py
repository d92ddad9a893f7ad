"""spaCy's `ner`, as `spacy init config` sets it up for a CPU. It has no pretrained weights."""

import subprocess
import sys

import spacy
from sentences import read, tags_of
from spacy.tokens import Doc, DocBin

PATIENCE = 4000  # Steps without a gain on the held-out sentences. Its default is 1,600.


def train(options):
    options.model.mkdir(exist_ok=True)
    vocab, config = spacy.blank("en").vocab, options.model / "config.cfg"
    command = [sys.executable, "-m", "spacy"]
    subprocess.run([*command, "init", "config", config, "-F", "-p", "ner"], check=True)
    command += ["train", config, "--output", options.model]
    command += ["--training.patience", str(PATIENCE), "--training.max_steps", "0"]
    for key, name in (("train", "train"), ("dev", "held_out")):
        docs = [Doc(vocab, each["tokens"], ents=each["ner_tags"]) for each in read(options, name)]
        DocBin(docs=docs).to_disk(path := options.model / f"{name}.spacy")
        command += [f"--paths.{key}", path]
    subprocess.run(command, check=True)


def load(options):
    nlp = spacy.load(options.model / "model-best")

    def tag(sentences):
        docs = nlp.pipe((Doc(nlp.vocab, words) for words in sentences), batch_size=256)
        return [tags_of(doc, ((e.start, e.end, e.label_) for e in doc.ents)) for doc in docs]

    return tag
