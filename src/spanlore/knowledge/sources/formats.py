"""The formats of sources, and the extensions that stand for them."""

import re
from typing import Literal

from spanlore.storage.source import STDIN, Source

SourceFormat = Literal["dump", "jsonl", "csv", "tsv", "xlsx", "names"]

_ENDINGS: dict[SourceFormat, str] = {
    "dump": r"\.xml(-p\d+p\d+)?",
    "jsonl": r"\.(jsonl|ndjson|json)",
    "csv": r"\.csv",
    "tsv": r"\.tsv",
    "xlsx": r"\.(xlsx|xlsm|xls|ods)",
    "names": r"\.(txt|lst|list)",
}


def format_of(file: Source) -> SourceFormat | None:
    """Standard input is JSON Lines. Hidden files, Excel's lock files and indexes are no sources."""
    name = file.unpacked_name.lower()
    if name == STDIN:
        return "jsonl"
    if name.startswith((".", "~$")) or "multistream-index" in name:
        return None
    return next((kind for kind, end in _ENDINGS.items() if re.search(f"{end}$", name)), None)
