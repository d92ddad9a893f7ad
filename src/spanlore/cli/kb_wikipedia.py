"""The `spanlore kb` commands that get Wikipedia's dumps and translate their labels."""

import logging
import shutil
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from spanlore.cli import options
from spanlore.cli.kb_options import Folder, language, work
from spanlore.errors import SpanloreError, needs_extra

logger = logging.getLogger(__name__)


def download(
    languages: Annotated[
        list[str], Argument(metavar="LANG...", help="Such as en, zh, simple or wikidata.")
    ],
    output: Annotated[Path, Option(metavar="DIR", help="The folder to fill.")] = Path("dumps"),
    mirror: Annotated[
        str, Option(metavar="URL", help="A host with Wikimedia's layout.")
    ] = "https://dumps.wikimedia.org",
    dry_run: Annotated[bool, Option("--dry-run", help="Say the size, and stop.")] = False,
    contact: Annotated[
        str | None,
        Option(
            metavar="TEXT",
            envvar="SPANLORE_CONTACT",
            help="Your e-mail or web address, which Wikimedia asks for. Sent in the User-Agent.",
        ),
    ] = None,
    layout: Annotated[
        Literal["newest", "multistream"],
        Option(help="A multistream dump may be older, but all cores can unpack it."),
    ] = "newest",
) -> None:
    """Download the latest complete dump of each Wikipedia or Wikidata, and print each path."""
    from rich.filesize import decimal

    from spanlore.knowledge.wiki.mirrors import Mirror
    from spanlore.render.terminal import download_bar
    from spanlore.storage import downloads

    if not contact:
        logger.info("Wikimedia may block downloads that name no contact. Give one with --contact.")
    host = Mirror(mirror, contact, multistream=layout == "multistream")
    dumps = {lang: host.latest_dump(lang) for lang in languages}
    for lang, files in dumps.items():
        size = decimal(sum(each.size or 0 for each in files))
        logger.info("%s: %s in %d file(s), such as %s.", lang, size, len(files), files[0].name)
    if dry_run:
        return
    output.mkdir(parents=True, exist_ok=True)
    wanted = [each for files in dumps.values() for each in files]
    needed = sum(downloads.bytes_missing(output / each.name, each.size or 0) for each in wanted)
    if needed > (free := shutil.disk_usage(output).free):
        raise SpanloreError(
            f"{output} has room for {decimal(free)} of {decimal(needed)}. Choose another --output."
        )
    for each in wanted:
        downloads.mark_unfinished(output / each.name)
    for each in wanted:
        path = output / each.name
        if not (path.exists() and each.checksum.fits(path)):
            with download_bar(each.name) as report:
                downloads.download(each.url, path, report, each.checksum, contact)
        print(path)
    terms = "Wikidata is CC0" if set(languages) == {"wikidata"} else "Wikipedia's text is CC BY-SA"
    logger.info("%s. Next: spanlore kb build %s --output kb", terms, output)


def translate(
    kb: Folder,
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
    from spanlore.knowledge.writing.operations import languages_to_translate, translate_labels

    languages = [code for each in languages or () if (code := language(each))]
    languages = languages or languages_to_translate(kb)
    with needs_extra("train", "Translating"):
        from spanlore.networks.translator import DEFAULT_MODEL, NoModelError, Translator, model_for
    missed = []
    for lang in languages:
        load = partial(Translator, model_for(lang, model or DEFAULT_MODEL), device)
        try:
            print(f"Translated labels ({lang}): {translate_labels(kb, lang, load, work()):,}.")
        except NoModelError as error:
            logger.warning("%s", error)
            missed.append(lang)
    if missed:
        raise SpanloreError(
            f"The model did not load for {', '.join(missed)}, whose labels stay as they are. Give "
            f"--lang {missed[0]} and, with --model, the name or folder of an OPUS-MT model."
        )
    if not languages:
        print("There are no entries in a language other than English.")
