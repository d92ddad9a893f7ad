"""`spanlore kb context`."""

import json
from typing import Annotated, get_args

from typer import Argument, Option

from spanlore.cli import kb_options, options
from spanlore.errors import SpanloreError
from spanlore.features.contexts.query import NOT_PASTED, ContextName, ContextSettings


def context(
    text: Annotated[str, Argument(metavar="TEXT")],
    kb: kb_options.Base,
    model: Annotated[
        str | None, Option(metavar="DIR", help="Show the exact pieces that its members read.")
    ] = None,
    name: Annotated[ContextName | None, Option("--context", help="[default: each one]")] = None,
    spans: Annotated[
        list[str] | None, Option("--span", metavar="TEXT", help="A span for the second stage.")
    ] = None,
    lang: kb_options.PreferredLang = None,
    aliases: Annotated[bool, Option("--aliases", help="Match more than titles.")] = False,
    multilingual: Annotated[
        bool, Option("--multilingual", help="Search all languages, and translate labels.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Show the context that is retrieved for a text, or exactly what a model's members read."""
    from spanlore.features.contexts.retriever import Retriever
    from spanlore.knowledge.base import Knowledge
    from spanlore.render.knowledge import contexts_text
    from spanlore.runtime import inspection
    from spanlore.runtime.loading import find_model

    if model and (aliases or multilingual):
        raise SpanloreError("A model has its own settings. Leave out --aliases and --multilingual.")
    if name == "vectors":
        raise SpanloreError("Vectors add no text. 'spanlore tag --kb' names the entries they use.")
    document = inspection.with_spans(text, spans or [], lang)
    retriever, names = Retriever(Knowledge.open(kb)), [name] if name else get_args(ContextName)
    if model:
        records = inspection.member_inputs(document, retriever, names, find_model(model))
    else:
        settings = ContextSettings(aliases=aliases, multilingual=multilingual)
        names = [each for each in names if each not in NOT_PASTED]
        records = inspection.retrieved(document, retriever, names, settings)
    print(json.dumps(records, indent=1, ensure_ascii=False) if as_json else contexts_text(records))
