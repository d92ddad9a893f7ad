"""`spanlore kb search`."""

import json
from typing import Annotated

from typer import Argument

from spanlore.cli import kb_options, options


def search(
    text: Annotated[str, Argument(metavar="TEXT", help="A name, some words or a sentence.")],
    kb: kb_options.Base,
    lang: kb_options.PreferredLang = None,
    limit: kb_options.Limit = 15,
    as_json: options.Json = False,
) -> None:
    """List the known names in a text, names a typo away from it, and the nearest paragraphs."""
    from spanlore.knowledge.base import Knowledge
    from spanlore.knowledge.reports import search_report
    from spanlore.render.knowledge import search_text

    report = search_report(Knowledge.open(kb), text, lang, limit)
    print(json.dumps(report, indent=1, ensure_ascii=False) if as_json else search_text(report))
