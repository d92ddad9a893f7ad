"""A tiny WordNet and a tiny wiki, from which `spanlore data mentions` makes its sentences."""

from support.knowledge import dump, page

# Each synset's names, and the first name of its hypernym. A capital marks an instance.
NOUNS = {
    "entity": None,
    "person": "entity",
    "craftsman artisan": "person",
    "cooper barrel_maker": "craftsman",
    "bird": "entity",
    "waterfowl": "bird",
    "goose": "waterfowl",
    "berry": "entity",
    "box": "entity",
    "music": "entity",
    "jazz": "music",
    "winter": "entity",
    "Avalon": "entity",
}
ADJECTIVES = ["Spanish", "Norwegian", "cold", "galore(ip)"]
TOWNS = [f"{first}{last}" for first in ("Al", "Bre", "Cor") for last in ("vik", "dal", "nes")]
ARTICLES = {
    "Ana Reis": (
        "'''Ana Reis''' is a Spanish striker.\n\n"
        "Reis joined [[Alvik Rovers]] in 1998. She left Alvik Rovers for [[Bredal]] soon. "
        "She met Quill Varga near the gate. The weather was cold all week. "
        "She plays [[free jazz]] at home. Some say that free jazz is noise."
    ),
    "Alvik Rovers": "'''Alvik Rovers''' is a football club in [[Alvik]].",
    "Free jazz": "'''Free jazz''' is a genre of music.",
    "Mercury (planet)": "'''Mercury''' is a planet.",
    **{name: f"'''{name}''' is a town near [[Alvik]] and the sea." for name in TOWNS},
}
TEMPLATES = """\
templates = ["{dish} in {town}", "table for {D} in {town}", "café with {dish}"]
plain = ["hello there"]

[slots.dish]
types = ["dish", "meal"]
values = ["rye bread", "crème brûlée", "{N} dumplings"]

[slots.town]
kinds = ["town"]
"""


def write_wordnet(folder):
    folder.mkdir()
    keys = {names.split()[0]: f"{at:08}" for at, names in enumerate(NOUNS)}
    data, index = [], []
    for names, hypernym in NOUNS.items():
        own = names.split()
        mark = "@i" if names.istitle() else "@"
        pointers = f"001 {mark} {keys[hypernym]} n 0000" if hypernym else "000"
        words = " ".join(f"{name} 0" for name in own)
        gloss = f'a kind of {hypernym}; "an example"'
        data.append(f"{keys[own[0]]} 03 n {len(own):02x} {words} {pointers} | {gloss}")
        index += [f"{name.lower()} n 1 1 @ 1 0 {keys[own[0]]}" for name in own]
    adjectives = [f"{at:08} 00 a 01 {name} 0 000 | so" for at, name in enumerate(ADJECTIVES)]
    files = {"data.noun": data, "index.noun": index, "data.adj": adjectives}
    for name, lines in (files | {"noun.exc": ["geese goose"]}).items():
        text = "".join(f"{line}  \n" for line in ["  1 The licence is indented.", *lines])
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def write_dump(path, articles=ARTICLES):
    path.write_text(dump(*(page(*each) for each in articles.items())), encoding="utf-8")
    return path


def typed(sentence):
    """Each mention's types, by its text."""
    return {" ".join(sentence.words[m.first : m.last + 1]): m.types for m in sentence.mentions}
