"""spaCy's `ner`, as `spacy init config` sets it up for a CPU. It has no pretrained weights."""

import contextlib
import subprocess
import sys

import spacy
from sentences import read, tags_of
from spacy.tokens import Doc, DocBin

BATCH_SIZES = (64, 256, 1000)


def train(options):
    options.model.mkdir(exist_ok=True)
    vocab, config = spacy.blank("en").vocab, options.model / "config.cfg"
    command = [sys.executable, "-m", "spacy"]
    subprocess.run([*command, "init", "config", config, "-F", "-p", "ner"], check=True)
    command += ["train", config, "--output", options.model]
    command += ["--training.patience", "0", "--training.max_steps", "0"]  # It uses all its time.
    for key, name in (("train", "train"), ("dev", "held_out")):
        docs = [Doc(vocab, each["tokens"], ents=each["ner_tags"]) for each in read(options, name)]
        DocBin(docs=docs).to_disk(path := options.model / f"{name}.spacy")
        command += [f"--paths.{key}", path]
    with contextlib.suppress(subprocess.TimeoutExpired):
        subprocess.run(command, timeout=options.seconds, check=True)


def load(options):
    nlp = spacy.load(options.model / "model-best")

    def tag(sentences, batch_size):
        docs = nlp.pipe((Doc(nlp.vocab, words) for words in sentences), batch_size=batch_size)
        return [tags_of(doc, ((e.start, e.end, e.label_) for e in doc.ents)) for doc in docs]

    return tag
