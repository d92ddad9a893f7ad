"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spanlore.corpus.reading import InputFormat
from spanlore.corpus.writing import FileFormat
from spanlore.storage.source import OnError
from spanlore.storage.source import Quoting as QuotingMode

Model = Annotated[
    str | None,
    Option(
        metavar="DIR",
        help="A model folder, a Hugging Face repository, 'starter' or 'multilingual'.  "
        "[default: the included model for each text's language]",
    ),
]
Lang = Annotated[
    str | None,
    Option(metavar="CODE", help="The language of texts that name none, such as de, or auto."),
]
Knowledge = Annotated[
    list[Path] | None,
    Option(
        "--kb", metavar="PATH", help="A knowledge folder, a pack or 'builtin'. May be repeated."
    ),
]
NoKnowledge = Annotated[bool, Option("--no-kb", help="Leave out the included knowledge.")]
Types = Annotated[
    str | None,
    Option(metavar="NAMES|FILE", help="Find these types: names parted by commas, or a TOML file."),
]
Today = Annotated[
    str | None,
    Option(metavar="YYYY-MM-DD", help="What relative dates count from.  [default: the local date]"),
]
Region = Annotated[
    str | None, Option(metavar="CODE", help="A country, such as GB, for dates, money and phones.")
]
Fast = Annotated[bool, Option("--fast", help="Take the model's early exit: quicker, less exact.")]
Memory = Annotated[
    float | None,
    Option(
        metavar="GB", min=0, help="Members beyond it take turns.  [default: half of what is free]"
    ),
]
Device = Annotated[str, Option(help="cpu, cuda or cuda:N.")]
Threads = Annotated[
    int | None, Option(min=1, help="CPU cores to use, or with --cluster for each worker.")
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Ray cluster: HOST:PORT, auto, or local for here.")
]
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
Sheet = Annotated[str | None, Option(help="A workbook's sheet.  [default: the first visible]")]
Quoting = Annotated[
    QuotingMode,
    Option(help="Whether quotation marks enclose a table's cells (csv) or are text (none)."),
]
Errors = Annotated[OnError, Option("--on-error", help="What to do at a row that cannot be read.")]

Recipe = Annotated[
    str | None,
    Option(metavar="NAME|FILE", help="See 'spanlore recipes'.  [default: fast]"),
]
StartFrom = Annotated[
    str | None,
    Option(
        "--from",
        metavar="MODEL",
        help="A model to go on from, such as 'starter' or 'multilingual'.",
    ),
]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a recipe's setting.")
]
Train = Annotated[list[Path], Argument(metavar="TRAIN...", help="Labelled files.")]
Dev = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Chooses the best epoch.  [default: a share of TRAIN]"),
]
Encoder = Annotated[str | None, Option(metavar="NAME|DIR", help="Replaces the recipe's encoder.")]
Resume = Annotated[bool, Option("--resume", help="Go on with a run that stopped.")]
DryRun = Annotated[bool, Option("--dry-run", help="Print the plan, and stop.")]
TrainingDevice = Annotated[str, Option(help="cpu, cuda, cuda:N, or auto for a GPU if any.")]
Output = Annotated[Path | None, Option(metavar="FILE", help="[default: standard output]")]
Written = Annotated[
    FileFormat | None, Option(help="[default: by --output's extension, else jsonl]")
]
