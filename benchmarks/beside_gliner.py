"""Speed beside an encoder of GLiNER small's size, built from its settings with random weights.

python benchmarks/beside_gliner.py DATA
"""

import argparse
import statistics
import time
from functools import partial
from pathlib import Path

import torch
import transformers
from open_sets import read_set, types_of

import spanlore
from spanlore.runtime.loading import find_model

ROUNDS, SENTENCES = 3, 256
DEBERTA_V3_SMALL = transformers.DebertaV2Config(
    vocab_size=128_100,
    hidden_size=768,
    num_hidden_layers=6,
    num_attention_heads=12,
    intermediate_size=3072,
    relative_attention=True,
    position_buckets=256,
    norm_rel_ebd="layer_norm",
    share_att_key=True,
    pos_att_type=["p2c", "c2p"],
    position_biased_input=False,
    type_vocab_size=0,
)


def lengths_of(texts, types):
    """GLiNER reads a marker and the name of each type before every sentence."""
    folder = find_model(None)
    pieces = folder.inputs(folder.manifest.member).cutter.subwords.pieces
    prompt = sum(1 + len(pieces(name)) for name in types) + 3
    return sorted(prompt + sum(len(pieces(w)) for w in spanlore.Document(t).words) for t in texts)


def encode(encoder, lengths, size):
    """The encoder alone, on batches sorted by length. GLiNER's span layers are left out."""
    with torch.inference_mode():
        for start in range(0, len(lengths), size):
            own = lengths[start : start + size]
            encoder(torch.randint(1, 100_000, (len(own), max(own))))


def rate(action):
    started = time.perf_counter()
    action()
    return SENTENCES / (time.perf_counter() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    encoder = transformers.DebertaV2Model(DEBERTA_V3_SMALL).eval()
    int8 = torch.ao.quantization.quantize_dynamic(encoder, {torch.nn.Linear})
    for name in ("restaurant", "science"):
        documents = read_set(data, name, "dev")
        texts, types = [each.text for each in documents[:SENTENCES]], types_of(documents)
        lengths, rates = lengths_of(texts, types), {}
        for _ in range(ROUNDS):  # The systems take turns, so that a slow minute hits them all.
            for title, kb in (("spanlore", "builtin"), ("spanlore, no kb", None)):
                model = spanlore.load(kb=kb, types=types)  # Loaded anew, with empty caches.
                model.tag("a")
                rates.setdefault(title, []).append(rate(partial(list, model.tag_many(texts))))
            for title, own in (("float encoder", encoder), ("int8 encoder", int8)):
                rates.setdefault(title, []).append(rate(partial(encode, own, lengths, 32)))
        print(name, {title: round(statistics.median(own), 1) for title, own in rates.items()})


if __name__ == "__main__":
    main()
