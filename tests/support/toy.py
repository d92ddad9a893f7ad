"""A data set small enough to learn in seconds."""

import random

import spanlore
from spanlore import Document
from spanlore.training.recipe_files import load_system

NAMES = {
    "Artist": ["ana reis", "ugo verdi", "mira", "李 明"],
    "HumanSettlement": ["lisbon", "porto alegre", "orn", "北 京"],
    "Food": ["rye bread", "kimchi"],
}
FRAMES = ["we like {} a lot", "{} is here", "they spoke of {} and {} today", "so it was {}"]
SETTINGS = {
    "epochs": 4,
    "patience": 50,
    "min_steps": 0,
    "batch_size": 8,
    "learning_rate": 5e-3,
    "head_learning_rate": 1e-2,
    "freeze_embeddings": False,
    "dropout": 0.0,
}


def sentences(count, seed=0):
    chance, documents = random.Random(seed), []
    for _ in range(count):
        words, spans = [], []
        for word in chance.choice(FRAMES).split():
            if word == "{}":
                label = chance.choice(sorted(NAMES))
                name = chance.choice(NAMES[label]).split()
                spans.append((len(words), len(words) + len(name) - 1, label))
                words += name
            else:
                words.append(word)
        documents.append(Document.from_words(words, spans))
    return documents


def train(
    output, encoder, *, recipe="fast", resume=False, data=None, kb=None, device="cpu", **settings
):
    spanlore.train(
        data or sentences(120),
        dev=sentences(30, seed=1),
        output=output,
        recipe=recipe,
        encoder=encoder,
        kb=kb,
        settings=SETTINGS | settings,
        resume=resume,
        device=device,
    )
    return output


def load_recipe(name, settings=None):
    return load_system(name, settings).first


def found(document):
    return [(entity.text, entity.label) for entity in document.entities]
