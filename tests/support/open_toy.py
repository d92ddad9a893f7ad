"""A toy world in which the head `open-span` learns types by name, case and links in seconds.

`Rose` is a person and `rose` a colour. Only the sentence tells which `jaguar` or `paris` is meant.
"""

import random
import string
from pathlib import Path
from typing import NamedTuple

import spanlore
from spanlore import Document
from spanlore.training.distant.records import (
    Annotated,
    GoldLink,
    Mention,
    MentionSet,
    write_mentions,
)
from support import encoders
from support.knowledge import base_of

NAMES = {
    "person": ["Ana Reis", "Ugo", "Mira", "Rose"],
    "city": ["Lisbon", "Porto Alegre", "Orn"],
    "dish": ["rye bread", "kimchi", "soup"],
    "colour": ["navy", "teal", "rose"],
    "company": ["Acme", "Globex"],
    "animal": ["otter", "lynx"],
}
TYPES = list(NAMES)
LABELS = {"person": "Artist", "city": "HumanSettlement", "dish": "Food"}  # The model's own.
FRAMES = ["We like {} a lot", "So it was {}", "They spoke of {} and {} today", "Here is {}"]
PLAIN = ["We like it a lot", "So it was", "They spoke today", "It is here"]
# A sentence, and the name, type and entry of its slot.
NAMESAKES = [
    ("We drive a {} today", "Jaguar", "company", "wiki:jaguar-cars"),
    ("We feed a {} today", "Jaguar", "animal", "wiki:jaguar"),
    ("We like {} in france", "Paris", "city", "wiki:paris"),
    ("We like {} in texas", "Paris", "city", "wiki:paris-texas"),
]
WIDE = "ana and ugo and mira"  # An entry's title that is wider than the model's spans.
ENTRIES = [
    {"id": "wiki:jaguar", "title": "Jaguar", "text": "Jaguar is a animal"},
    {"id": "wiki:jaguar-cars", "title": "Jaguar (cars)", "text": "Jaguar is a company"},
    {"id": "wiki:paris", "title": "Paris", "text": "Paris is a city in france"},
    {"id": "wiki:paris-texas", "title": "Paris (texas)", "text": "Paris is a city in texas"},
    {"id": "wiki:porto", "title": "Porto", "text": "Porto is a city"},
    {"id": "wiki:wide", "title": WIDE, "text": "It is a company"},
    *(
        {"id": f"wiki:{name.lower()}", "title": name, "text": f"{name} is a {kind}"}
        for kind, names in NAMES.items()
        for name in names
        if name.lower() != "rose"
    ),
]
SETTINGS = {
    "epochs": 3,
    "min_steps": 0,
    "mention_sentences": 1400,
    "linked_mentions": 0.6,
    "early_exit": 0.3,
    "batch_size": 4,
    "hidden_size": 32,
    "max_width": 4,
    "window": 32,
    "learning_rate": 3e-3,
    "head_learning_rate": 5e-3,
    "freeze_embeddings": False,
    "dropout": 0.0,
    **dict.fromkeys(("entity_free", "fragments", "resplit", "punctuate", "typos", "invented"), 0.0),
}


class World(NamedTuple):
    """What training reads."""

    encoder: Path
    mentions: Path
    kb: Path

    @classmethod
    def at(cls, folder):
        return cls(folder / "encoder", folder / "mentions.jsonl", folder / "kb")


def write_world(folder):
    folder.mkdir(parents=True, exist_ok=True)
    world = World.at(folder)
    _write_encoder(world.encoder)
    write_mentions(world.mentions, MentionSet(annotated(700), {"dish": "a food"}, [""]))
    base_of(world.kb, *ENTRIES)
    return world


def train(output, world, *, resume=False, device="cpu", **settings):
    spanlore.train(
        labelled(40),
        dev=labelled(8, seed=2),
        output=output,
        recipe="open",
        encoder=world.encoder,
        kb=world.kb,
        settings=SETTINGS | {"mentions": str(world.mentions)} | settings,
        resume=resume,
        device=device,
    )
    return output


def annotated(count, seed=0):
    chance, known, sentences = random.Random(seed), {each["id"] for each in ENTRIES}, []
    for _ in range(count):
        if (draw := chance.random()) < 0.25:
            frame, *filling = chance.choice(NAMESAKES)
            fillings = [filling]
        else:
            frame = chance.choice(PLAIN if draw < 0.3 else FRAMES)
            named = [(chance.choice(NAMES[kind]), kind) for kind in chance.choices(TYPES, k=2)]
            fillings = [(name, kind, f"wiki:{name.lower()}") for name, kind in named]
        words, mentions = [], []
        for word in frame.split():
            if word == "{}":
                name, kind, entry = fillings.pop()
                first, last = len(words), len(words) + name.count(" ")
                link = GoldLink([entry], 0) if entry in known else None
                mentions.append(Mention(first, last, [kind], [LABELS.get(kind, "")], link))
                words += name.split()
            else:
                words.append(word)
        sentences.append(Annotated("toy", words, mentions))
    return sentences


def labelled(count, seed=1):
    """Documents with the model's own labels. A last word keeps them apart from the mentions."""
    return [
        Document.from_words(
            [*each.words, "so"],
            [(m.first, m.last, m.labels[0]) for m in each.mentions if m.labels[0]],
        )
        for each in annotated(count, seed)
    ]


def _write_encoder(folder):
    """A BERT of two layers, so that the early exit leaves one out. It knows this world's words."""
    import torch
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    texts = [*TYPES, *FRAMES, *PLAIN, "the name food", *(each[0] for each in NAMESAKES)]
    texts += [each["text"] for each in ENTRIES] + ["rose"]
    words = sorted({word for text in texts for word in text.lower().split() if word.isalpha()})
    letters = [*string.ascii_lowercase, *(f"##{each}" for each in string.ascii_lowercase)]
    tokenizer = encoders.wordpiece(dict.fromkeys([*words, *letters, *".,!?"]))
    config = BertConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=48,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=4,
        max_position_embeddings=32,
    )
    torch.manual_seed(0)
    model = BertModel(config)
    # Otherwise all names of types are so alike that training takes them for synonyms.
    model.embeddings.word_embeddings.weight.data *= 4
    model.save_pretrained(folder)
    wrapper = PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, unk_token="[UNK]", pad_token="[PAD]"
    )
    wrapper.save_pretrained(folder)
