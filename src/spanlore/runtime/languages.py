"""Which language a text is in, and what to tell a user whose model does not suit it."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from spanlore.errors import SpanloreError
from spanlore.features.windows import Subwords
from spanlore.text.document import Document
from spanlore.text.words import primary_language

AUTO = "auto"
LANGUAGES = ("bn", "de", "en", "es", "fa", "fr", "hi", "it", "pt", "sv", "uk", "zh")

_ENGLISH, _MIXED, _UNKNOWN = ("en", "eng", "english"), ("mul", "multi"), ("", "und", "zxx")
_KNOWN = {*LANGUAGES, *_ENGLISH, *_MIXED, *_UNKNOWN}
_CODE = re.compile(r"[a-z]{2,3}([-_][a-z0-9]{1,8}){0,3}|multi", re.IGNORECASE)
_READ_CHARACTERS = 400
_PLAIN = 0.8  # The probability from which the detector is sure of a language.
_ODDS_AGAINST_ENGLISH = 4
_SAMPLED, _MIN_WORDS, _FOREIGN_PIECES = 8, 4, 1.4
_ODD_SHARE = 0.3  # Under 5% of English texts look odd, and over 80% of German or Spanish ones.
_ENGLISH_WORDS = frozenset(
    """the of and to is for with by from at on that this it my you he she his her what how
    are""".split()  # noqa: SIM905
)

logger = logging.getLogger(__name__)


def checked_lang(lang: str | None) -> str | None:
    """A caller's choice: a language's code, `auto`, or `None`."""
    if lang is None or (isinstance(lang, str) and (lang == AUTO or _CODE.fullmatch(lang))):
        return lang
    raise SpanloreError(
        f"{str(lang)[:40]!r} is no language code. Give one such as {', '.join(LANGUAGES)}, "
        f"or {AUTO}."
    )


def is_english(lang: str | None) -> bool:
    """Text in an unknown language counts as English."""
    return primary_language(lang) in (*_ENGLISH, *_UNKNOWN)


def with_lang(document: Document, lang: str | None) -> Document:
    """The document in `lang`, unless it names a language of its own."""
    if not lang or document.lang:
        return document
    return replace(document, meta={**document.meta, "lang": lang})


def with_detected(document: Document) -> Document:
    """The document with its real language in place of `auto`."""
    if document.lang != AUTO:
        return document
    return replace(document, meta={**document.meta, "lang": detect(document.text)})


def detect(text: str) -> str:
    """The likeliest of the twelve languages, unless the text is plainly in another.

    A few words are often taken for a rare neighbour of their language. A text is English
    unless another language is several times as likely.
    """
    chances = _chances(text)
    if plain := _plain_language(chances):
        return plain
    code = max(LANGUAGES, key=lambda each: chances.get(each, 0))
    return code if chances and chances[code] >= _ODDS_AGAINST_ENGLISH * chances["en"] else "en"


def _chances(text: str) -> dict[str, float]:
    """Each language's probability, or nothing for a text with no letters."""
    start = text[:_READ_CHARACTERS].encode(errors="ignore").decode().lower()
    return dict(_detector().rank(start)) if any(map(str.isalpha, start)) else {}


def _plain_language(chances: dict[str, float]) -> str | None:
    return next((code for code, chance in chances.items() if chance >= _PLAIN), None)


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


class Notes:
    """Says once that text is not English, and once that a language has not been measured."""

    def __init__(self) -> None:
        self._has_told_foreign = self._has_told_unmeasured = False
        self._sampled = self._odd = 0

    def of_english(self, documents: Sequence[Document], english: Subwords) -> None:
        """For a batch that goes to the English model."""
        if self._has_told_foreign or not (code := self._foreign_language(documents, english)):
            return
        self._has_told_foreign = True
        logger.warning(
            "Some of this text seems not to be English, and the English model read it. "
            "Pass --lang %s, or --lang auto to choose for each text (lang= in Python).",
            code,
        )

    def _foreign_language(self, documents: Sequence[Document], english: Subwords) -> str | None:
        """A language but English that one of a sample is plainly in.

        A few English texts look odd too, which is no reason to load the detector.
        """
        sample = [
            each.text for each in documents[:: len(documents) // _SAMPLED + 1] if not each.lang
        ]
        odd = [text for text in sample if _is_odd(text, english)]
        self._sampled, self._odd = self._sampled + len(sample), self._odd + len(odd)
        asked = odd if self._odd > _ODD_SHARE * self._sampled else []
        detected = (_plain_language(_chances(text)) for text in asked)
        return next((code for code in detected if not is_english(code)), None)

    def of_multilingual(self, documents: Sequence[Document]) -> None:
        """For a batch that goes to the multilingual model."""
        codes = {primary_language(each.lang) for each in documents}
        if (others := codes - _KNOWN) and not self._has_told_unmeasured:
            self._has_told_unmeasured = True
            logger.warning(
                "The language %r is not among the model's twelve (%s). It is tagged, but how well "
                "has not been measured.",
                min(others)[:12],
                ", ".join(LANGUAGES),
            )


def _is_odd(text: str, english: Subwords) -> bool:
    """Whether the text is worth loading the detector for, which takes half a second and 80 MB.

    English has its commonest words, and the English model reads most others as one piece.
    """
    parts = (word.strip(".,;:!?") for word in text[:_READ_CHARACTERS].lower().split())
    words = [word for word in parts if any(map(str.isalpha, word))]
    letters = "".join(filter(str.isalpha, "".join(words)))
    if 2 * sum(not letter.isascii() for letter in letters) > len(letters) >= _MIN_WORDS:
        return True
    if len(words) < _MIN_WORDS or not _ENGLISH_WORDS.isdisjoint(words):
        return False
    return sum(len(english.pieces(word)) for word in words) >= _FOREIGN_PIECES * len(words)
