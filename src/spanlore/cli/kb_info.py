"""`spanlore kb info`."""

import json

from spanlore.cli import kb_options, options


def info(kb: kb_options.Base, as_json: options.Json = False) -> None:
    """Count what a knowledge base holds, by source and language."""
    from spanlore.knowledge.base import Knowledge
    from spanlore.render.knowledge import info_text

    facts = Knowledge.open(kb).info()
    print(json.dumps(facts, indent=1, ensure_ascii=False) if as_json else info_text(facts))
