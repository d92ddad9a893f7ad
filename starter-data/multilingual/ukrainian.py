"""Foreign names as Ukrainian roughly spells and declines them. The sources have few real ones."""

import re

from anyascii import anyascii

LETTERS = dict(
    pair.split("=")
    for pair in """tsch=ч sch=ш tch=ч sh=ш ch=ч zh=ж kh=х th=т ph=ф ck=к qu=кв ts=ц tz=ц ee=і oo=у
    ou=у ea=і ie=і ia=ія ya=я yu=ю ye=є yo=йо ay=ей ey=ей oy=ой ai=ай ei=ей ce=се ci=сі cy=сі a=а
    b=б c=к d=д e=е f=ф g=г h=г i=і j=дж k=к l=л m=м n=н o=о p=п q=к r=р s=с t=т u=у v=в w=в x=кс
    y=і z=з""".split()  # noqa: SIM905
)
SPELLING = re.compile("|".join(LETTERS))
# For each case, the ending that replaces a word's last letters. The first that fits holds.
ENDINGS = {
    "gen": (("ий", "ого"), ("ія", "ії"), ("я", "і"), ("а", "и"), ("й", "я"), ("ь", "я"), ("", "а")),
    "acc": (("я", "ю"), ("а", "у")),
    "loc": (("ія", "ії"), ("ка", "ці"), ("я", "і"), ("а", "і"), ("ь", "і"), ("", "і")),
    "ins": (("ий", "им"), ("ія", "ією"), ("я", "ею"), ("а", "ою"), ("й", "єм"), ("", "ом")),
}
CONSONANT = re.compile(r".*[бвгґджзклмнпрстфхцчшщ]")


def in_cyrillic(name):
    spelt = re.sub(r"(?<=[a-z]{2}[kltnvmg])e\b", "", anyascii(name).lower())
    return SPELLING.sub(lambda match: LETTERS[match[0]], spelt).replace("'", "")


def declined(name, case, *, is_person):
    """Every word of a person's name declines. Of other names, only those of one word do here."""
    words = name.split()
    return " ".join(_declined(word, case) for word in words) if is_person or not words[1:] else name


def _declined(word, case):
    for ending, replacement in ENDINGS[case]:
        if word.endswith(ending) if ending else CONSONANT.fullmatch(word):
            return word.removesuffix(ending) + replacement
    return word
