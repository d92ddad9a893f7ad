"""The `spanlore kb` commands that look into a knowledge base."""

import json
import logging
from typing import Annotated, get_args

from typer import Argument, Option

from spanlore.cli import options
from spanlore.cli.kb_options import (
    Folder,
    Limit,
    PreferredLang,
)
from spanlore.errors import SpanloreError
from spanlore.features.inputs import NOT_PASTED, ContextName, ContextSettings

logger = logging.getLogger(__name__)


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
