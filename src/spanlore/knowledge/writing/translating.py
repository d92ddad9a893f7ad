"""Putting infobox labels into English, each distinct label once."""

from collections.abc import Callable, Sequence
from pathlib import Path

from spanlore.knowledge.manifest import Manifest, load_manifest
from spanlore.knowledge.segment import open_stored
from spanlore.knowledge.translations import Translations, write_translations
from spanlore.knowledge.work import Work
from spanlore.knowledge.writing.publishing import TRANSLATIONS, changing, publish
from spanlore.storage.folders import new_generation

Translate = Callable[[Sequence[str]], list[str]]

_BATCH_LABELS = 64
_SAVED_EVERY = 100 * _BATCH_LABELS


def languages_to_translate(folder: Path) -> list[str]:
    totals = (each for facts in load_manifest(folder).segments for each in facts.totals)
    return sorted({each.lang for each in totals if each.entries} - {"en", "und"})


def translate_labels(folder: Path, lang: str, load: Callable[[], Translate], work: Work) -> int:
    """Translate the language's labels that have no translation yet, and return their number.

    `load` is called only if there are any. What is done is stored as the work goes on.
    """
    load_manifest(folder)
    with changing(folder):
        labels = sorted(_untranslated(folder, lang), key=lambda label: (len(label), label))
        if not labels:
            return 0
        translate, done = load(), list[tuple[str, str, str]]()
        with work.progress(f"Translating ({lang})", len(labels)) as advance:
            for start in range(0, len(labels), _BATCH_LABELS):
                batch = labels[start : start + _BATCH_LABELS]
                done += [(lang, *pair) for pair in zip(batch, translate(batch), strict=True)]
                advance(len(batch))
                if len(done) >= _SAVED_EVERY or start + _BATCH_LABELS >= len(labels):
                    _store(folder, done)
                    done = []
    return len(labels)


def _untranslated(folder: Path, lang: str) -> set[str]:
    manifest, labels = load_manifest(folder), set()
    for segment in open_stored(folder, manifest):
        rows = segment.store.query(
            "SELECT DISTINCT value FROM entries, json_each(details, '$.infobox') WHERE lang = ?",
            (lang,),
        )
        labels |= {label for (label,) in rows}
    return labels - {label for own, label, _ in Translations(folder, manifest) if own == lang}


def _store(folder: Path, more: Sequence[tuple[str, str, str]]) -> None:
    manifest = load_manifest(folder)
    home = new_generation(folder, TRANSLATIONS)
    write_translations(home, [*Translations(folder, manifest), *more])
    kept = {"segments": manifest.segments, "index_version": manifest.index_version}
    publish(folder, Manifest.model_validate(kept | {"translations": home.name}))
