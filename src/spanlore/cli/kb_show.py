"""`spanlore kb show`."""

import json
import logging
from typing import Annotated

from typer import Argument

from spanlore.cli import kb_options, options

logger = logging.getLogger(__name__)


def show(
    name: Annotated[str, Argument(metavar="NAME", help="A name, or an entry's id.")],
    kb: kb_options.Base,
    lang: kb_options.PreferredLang = None,
    limit: kb_options.Limit = 20,
    as_json: options.Json = False,
) -> None:
    """List the entries that have a name, best first."""
    from spanlore.knowledge.base import Knowledge
    from spanlore.knowledge.reports import entries_named, entries_near
    from spanlore.render.knowledge import entries_text

    base = Knowledge.open(kb)
    records = entries_named(base, name, lang, limit)
    if not records:
        near = dict.fromkeys(repr(each["title"]) for each in entries_near(base, name, lang, 5))
        hint = f" Near it: {', '.join(near)}." if near else ""
        logger.info("No entry has the name %r.%s", name, hint)
    if as_json:
        print(json.dumps(records, indent=1, ensure_ascii=False))
    else:
        print(entries_text(records), end="")
