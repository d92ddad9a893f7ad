"""The `spanlore kb` commands."""

import json
import logging
import shutil
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

from typer import Argument, Option

from spanlore.cli import options
from spanlore.errors import SpanloreError, needs_extra
from spanlore.features.inputs import NOT_PASTED, ContextName, ContextSettings
from spanlore.knowledge.entry import language_code
from spanlore.knowledge.sources.records import SourceFormat

if TYPE_CHECKING:
    from spanlore.workers import Work

logger = logging.getLogger(__name__)


def _language(value: str | None) -> str | None:
    try:
        return language_code(value) if value else None
    except ValueError as error:
        raise SpanloreError(f"--lang {error}.") from None


def _languages(codes: str | None) -> list[str]:
    try:
        return [language_code(code) for code in codes.split(",")] if codes else []
    except ValueError as error:
        raise SpanloreError(f"--languages {error}.") from None


Folder = Annotated[
    Path, Option("--kb", metavar="DIR", help="The knowledge folder, or to read, a pack.")
]
Files = Annotated[
    list[Path],
    Argument(
        metavar="SOURCE...", help="Wikipedia, Wikidata, entries, catalogues, names, or folders."
    ),
]
Lang = Annotated[
    str | None,
    Option(metavar="CODE", callback=_language, help="Of dumps, and of entries that name none."),
]
PreferredLang = Annotated[
    str | None, Option(metavar="CODE", callback=_language, help="The text's language.")
]
Kind = Annotated[str, Option(metavar="TEXT", help="Of entries that name none, such as 'drug'.")]
SourceName = Annotated[
    str | None, Option("--source", metavar="NAME", help="[default: each file's name]")
]
Columns = Annotated[
    str | None,
    Option(metavar="FIELD=HEADER,...", help="A catalogue's columns: title=Product,text=Blurb."),
]
Kinds = Annotated[
    str | None,
    Option(
        metavar="[KIND=]HEADER,...",
        help="A product table's columns, whose values become entries of that kind: brand,colour.",
    ),
]
Format = Annotated[SourceFormat | None, Option("--input-format", help="[default: by extension]")]
AliasSeparator = Annotated[
    str | None,
    Option(
        metavar="TEXT",
        help="What parts aliases or values in a cell, such as ','.  [default: | or ;]",
    ),
]
Languages = Annotated[
    str | None,
    Option(
        metavar="CODE,...",
        help="Of Wikidata's names, the preferred one first.  [default: MultiCoNER's twelve]",
    ),
]
Workers = Annotated[int | None, Option(min=1, help="Processes to use.  [default: one a core]")]
Limit = Annotated[int, Option(min=1, max=100_000, help="The most entries to list.")]


def work(workers: int | None = None) -> "Work":
    """Run long jobs with progress bars, by default on every usable core."""
    from spanlore.render.terminal import phase_bar
    from spanlore.workers import Work, usable_cores

    return Work(workers or usable_cores(), phase_bar)


def build(
    files: Files,
    output: Annotated[Path, Option(metavar="DIR", help="The knowledge folder to write.")],
    lang: Lang = None,
    kind: Kind = "",
    source: SourceName = None,
    columns: Columns = None,
    sheet: options.Sheet = None,
    input_format: Format = None,
    encoding: options.Encoding = "utf-8",
    on_error: options.Errors = "stop",
    workers: Workers = None,
    quoting: options.Quoting = "auto",
    alias_separator: AliasSeparator = None,
    languages: Languages = None,
    kinds: Kinds = None,
) -> None:
    """Build a knowledge base. After a kill, the same command goes on where it stopped."""
    from spanlore.knowledge.sources.inputs import InputOptions, open_inputs
    from spanlore.knowledge.writing import operations
    from spanlore.render.knowledge import counts_text

    how = InputOptions(
        input_format,
        source,
        lang,
        kind,
        columns,
        sheet,
        encoding,
        on_error,
        quoting,
        alias_separator,
        _languages(languages),
        kinds,
    )
    print(counts_text(operations.build(open_inputs(files, how), output, work(workers))))


def add(
    files: Files,
    kb: Folder,
    sync: Annotated[
        bool, Option("--sync", help="Also remove the source's entries that the file lacks.")
    ] = False,
    lang: Lang = None,
    kind: Kind = "",
    source: SourceName = None,
    columns: Columns = None,
    sheet: options.Sheet = None,
    input_format: Format = None,
    encoding: options.Encoding = "utf-8",
    on_error: options.Errors = "stop",
    workers: Workers = None,
    quoting: options.Quoting = "auto",
    alias_separator: AliasSeparator = None,
    languages: Languages = None,
    kinds: Kinds = None,
) -> None:
    """Add entries to a knowledge base. Each replaces the entry that has its id."""
    from spanlore.knowledge.sources.inputs import InputOptions, open_inputs
    from spanlore.knowledge.writing import operations
    from spanlore.render.knowledge import changes_text, counts_text

    how = InputOptions(
        input_format,
        source,
        lang,
        kind,
        columns,
        sheet,
        encoding,
        on_error,
        quoting,
        alias_separator,
        _languages(languages),
        kinds,
    )
    read, changed = operations.add(open_inputs(files, how), kb, work(workers), sync=sync)
    print(counts_text(read), changes_text(changed), sep="\n")


def remove(
    kb: Folder,
    ids: Annotated[list[str] | None, Argument(metavar="[ID]...", show_default=False)] = None,
    sources: Annotated[
        list[str] | None, Option("--source", metavar="NAME", help="Remove all of this source.")
    ] = None,
) -> None:
    """Remove entries from a knowledge base."""
    from spanlore.knowledge.writing import operations

    if not ids and not sources:
        raise SpanloreError("There is nothing to remove. Give ids, or --source NAME.")
    print(f"Removed: {operations.remove(ids or [], sources or [], kb, work()):,}.")


def show(
    name: Annotated[str, Argument(metavar="NAME", help="A name, or an entry's id.")],
    kb: Folder,
    lang: PreferredLang = None,
    limit: Limit = 20,
    as_json: options.Json = False,
) -> None:
    """List the entries that have a name, best first."""
    from spanlore.knowledge.kb import KnowledgeBase
    from spanlore.render.knowledge import entries_named, entries_near, entries_text

    knowledge = KnowledgeBase.open(kb)
    records = entries_named(knowledge, name, lang, limit)
    if not records:
        near = dict.fromkeys(repr(each["title"]) for each in entries_near(knowledge, name, lang, 5))
        hint = f" Near it: {', '.join(near)}." if near else ""
        logger.info("No entry has the name %r.%s", name, hint)
    if as_json:
        print(json.dumps(records, indent=1, ensure_ascii=False))
    else:
        print(entries_text(records), end="")


def search(
    text: Annotated[str, Argument(metavar="TEXT", help="A name, some words or a sentence.")],
    kb: Folder,
    lang: PreferredLang = None,
    limit: Limit = 15,
    as_json: options.Json = False,
) -> None:
    """List the known names in a text, names a typo away from it, and the nearest paragraphs."""
    from spanlore.knowledge.kb import KnowledgeBase
    from spanlore.render.knowledge import search_report, search_text

    report = search_report(KnowledgeBase.open(kb), text, lang, limit)
    print(json.dumps(report, indent=1, ensure_ascii=False) if as_json else search_text(report))


def context(
    text: Annotated[str, Argument(metavar="TEXT")],
    kb: Folder,
    model: Annotated[
        str | None, Option(metavar="DIR", help="Show the exact pieces that its members read.")
    ] = None,
    name: Annotated[ContextName | None, Option("--context", help="[default: each one]")] = None,
    spans: Annotated[
        list[str] | None, Option("--span", metavar="TEXT", help="A span for the second stage.")
    ] = None,
    lang: PreferredLang = None,
    aliases: Annotated[bool, Option("--aliases", help="Match more than titles.")] = False,
    multilingual: Annotated[
        bool, Option("--multilingual", help="Search all languages, and translate labels.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Show the context that is retrieved for a text, or exactly what a model's members read."""
    from spanlore.features.contexts import Retriever
    from spanlore.render.knowledge import contexts_text
    from spanlore.runtime import inspection
    from spanlore.runtime.loading import find_model, open_knowledge

    if model and (aliases or multilingual):
        raise SpanloreError("A model has its own settings. Leave out --aliases and --multilingual.")
    if name == "vectors":
        raise SpanloreError("Vectors add no text. 'spanlore tag --kb' names the entries they use.")
    document = inspection.with_spans(text, spans or [], lang)
    (knowledge,) = open_knowledge(kb, "kb context", is_needed=True)
    retriever, names = Retriever(knowledge), [name] if name else get_args(ContextName)
    if model:
        records = inspection.member_inputs(document, retriever, names, find_model(model))
    else:
        settings = ContextSettings(aliases=aliases, multilingual=multilingual)
        names = [each for each in names if each not in NOT_PASTED]
        records = inspection.retrieved(document, retriever, names, settings)
    print(json.dumps(records, indent=1, ensure_ascii=False) if as_json else contexts_text(records))


def info(kb: Folder, as_json: options.Json = False) -> None:
    """Count what a knowledge base holds, by source and language."""
    from spanlore.knowledge.kb import KnowledgeBase
    from spanlore.render.knowledge import info_text

    facts = KnowledgeBase.open(kb).info()
    print(json.dumps(facts, indent=1, ensure_ascii=False) if as_json else info_text(facts))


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

    languages = [code for each in languages or () if (code := _language(each))]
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


def reindex(kb: Folder, workers: Workers = None) -> None:
    """Make the indexes again from the entries, and free the space of removed ones."""
    from spanlore.knowledge.writing import operations

    operations.reindex(kb, work(workers))
    print(f"Reindexed {kb}.")
