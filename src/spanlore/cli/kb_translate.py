"""`spanlore kb translate`."""

from functools import partial
from typing import Annotated

from typer import Option

from spanlore.cli import kb_options, options
from spanlore.errors import needs_extra


def translate(
    kb: kb_options.Base,
    model: Annotated[
        str | None,
        Option(
            metavar="NAME|DIR",
            help="An OPUS-MT model, with {lang} for the language, or a folder of such models.  "
            "[default: Helsinki-NLP/opus-mt-{lang}-en]",
        ),
    ] = None,
    languages: Annotated[
        list[str] | None, Option("--lang", metavar="CODE", help="[default: all but English]")
    ] = None,
    device: options.Device = "cpu",
) -> None:
    """Put infobox labels into English, and store the result. Each label is translated once."""
    from spanlore.knowledge.writing.translating import languages_to_translate, translate_labels

    languages = languages or languages_to_translate(kb)
    with needs_extra("train", "Translating"):
        from spanlore.networks.translator import DEFAULT_MODEL, Translator, model_for
    for lang in languages:
        load = partial(Translator, model_for(lang, model or DEFAULT_MODEL), device)
        count = translate_labels(kb, lang, load, kb_options.work())
        print(f"Translated labels ({lang}): {count:,}.")
    if not languages:
        print("There are no entries in a language other than English.")
