"""Options that several commands share."""

from typing import Annotated

from typer import Option

from spanlore.corpus.reading import InputFormat
from spanlore.storage.source import OnError

Model = Annotated[
    str | None,
    Option(
        metavar="DIR", help="A model folder or Hugging Face repository.  [default: the starter]"
    ),
]
Device = Annotated[str, Option(help="cpu, cuda or cuda:N.")]
Threads = Annotated[int | None, Option(min=1, help="CPU cores to use.  [default: all]")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

Format = Annotated[
    InputFormat | None, Option("--input-format", help="[default: by extension and content]")
]
Encoding = Annotated[str, Option(help="The input's encoding.")]
Column = Annotated[
    str | None, Option(help="The table column or JSON key that holds the text.  [default: text]")
]
Columns = Annotated[
    str | None, Option(metavar="WORD,TAG", help="Columns of a CoNLL file, counted from 1.")
]
Sheet = Annotated[str | None, Option(help="A workbook's sheet.  [default: the first]")]
Errors = Annotated[OnError, Option("--on-error", help="What to do at a row that cannot be read.")]

Recipe = Annotated[str, Option(metavar="NAME|FILE", help="See 'spanlore recipes'.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a recipe's setting.")
]
