"""Writes a multilingual encoder with a lower-case vocabulary for the twelve languages alone.

python starter-data/multilingual/encoder.py OUTPUT LABELLED_FILE...
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import torch
import wordfreq
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer, PreTrainedTokenizerFast

import spanlore
from spanlore.runtime.languages import LANGUAGES
from spanlore.text.words import lower, split_words

SOURCE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
COMMON_WORDS = 60_000


def in_lower_case(vocabulary, table, special):
    """Pieces that differ only in case become one, so "berlin" keeps the vector of "Berlin"."""
    groups = defaultdict(list)
    for row, (piece, _) in enumerate(vocabulary):
        groups[piece if piece in special else lower(piece)].append(row)
    scores = np.array([score for _, score in vocabulary])
    merged, vectors = [], []
    for piece, rows in groups.items():
        total = np.logaddexp.reduce(scores[rows])
        merged.append((piece, float(total)))
        vectors.append(np.exp(scores[rows] - total) @ table[rows])
    return merged, np.array(vectors, dtype=np.float32)


def tokenizer_with(settings, vocabulary):
    numbers = {piece: at for at, (piece, _) in enumerate(vocabulary)}
    added = [each | {"id": numbers[each["content"]]} for each in settings["added_tokens"]]
    model = settings["model"] | {"vocab": vocabulary}
    return Tokenizer.from_str(json.dumps(settings | {"model": model, "added_tokens": added}))


def with_joined_chinese(settings):
    """Each Chinese character is a word here. The encoder never saw a space before each."""
    split = {"type": "Split", "pattern": {"Regex": r"▁(?=\p{Han})"}, "behavior": "Removed"}
    steps = [settings["pre_tokenizer"], split | {"invert": False}]
    return settings | {"pre_tokenizer": {"type": "Sequence", "pretokenizers": steps}}


def word_shares(paths):
    """Each word's share of running text, summed over the languages' word lists and their files."""
    shares, counts = Counter(), defaultdict(Counter)
    for lang in LANGUAGES:
        shares.update(dict(Counter(wordfreq.get_frequency_dict(lang)).most_common(COMMON_WORDS)))
    for document in (each for path in paths for each in spanlore.read(path)):
        text = lower(document.text)
        counts[document.lang].update(text[start:end] for start, end in split_words(text))
    for own in counts.values():
        total = own.total()
        shares.update({word: count / total for word, count in own.items()})
    return shares


def piece_shares(tokenizer, words):
    shares = np.zeros(tokenizer.get_vocab_size())
    spelt = [" ".join(word[a:b] for a, b in split_words(word)) for word in words]
    encodings = tokenizer.encode_batch_fast(spelt, add_special_tokens=False)
    for encoding, share in zip(encodings, words.values(), strict=True):
        np.add.at(shares, encoding.ids, share)
    return shares


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--pieces", type=int, default=52_000)
    arguments = parser.parse_args()

    source, model = AutoTokenizer.from_pretrained(SOURCE), AutoModel.from_pretrained(SOURCE)
    settings = json.loads(source.backend_tokenizer.to_str()) | {"padding": None, "truncation": None}
    settings = with_joined_chinese(settings)
    special = {each["content"] for each in settings["added_tokens"]}
    table = model.get_input_embeddings().weight.detach().numpy()
    vocabulary, table = in_lower_case(settings["model"]["vocab"], table, special)

    shares = piece_shares(tokenizer_with(settings, vocabulary), word_shares(arguments.files))
    # Every single character stays, so no text becomes unknown that was known.
    is_needed = np.array([len(piece) == 1 or piece in special for piece, _ in vocabulary])
    rows = np.sort(np.argsort(-np.where(is_needed, np.inf, shares))[: arguments.pieces])
    kept = [vocabulary[row] for row in rows]
    print(f"{len(kept):,} pieces, which are {shares[rows].sum() / shares.sum():.1%} of the text.")

    tokens = {f"{role}_token": getattr(source, f"{role}_token") for role in ("unk", "pad", "mask")}
    wrapper = PreTrainedTokenizerFast(tokenizer_object=tokenizer_with(settings, kept), **tokens)
    model.config.vocab_size, model.config.pad_token_id = len(kept), wrapper.pad_token_id
    model.set_input_embeddings(torch.nn.Embedding.from_pretrained(torch.from_numpy(table[rows])))
    model.save_pretrained(arguments.output)
    wrapper.save_pretrained(arguments.output)


if __name__ == "__main__":
    main()
