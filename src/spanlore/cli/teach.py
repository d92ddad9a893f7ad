"""`spanlore teach`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spanlore.cli import options
from spanlore.cli.data import read_labelled
from spanlore.cli.train import training_on
from spanlore.corpus.reading import ReadOptions, parts_of
from spanlore.storage.source import Source


def teach(
    texts: Annotated[
        list[Path], Argument(metavar="TEXTS...", help="Files or folders of unlabelled texts.")
    ],
    types: Annotated[
        str, Option(metavar="NAMES|FILE", help="The types: names parted by commas, or a TOML file.")
    ],
    output: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    kb: options.Knowledge = None,
    model: options.Model = None,
    lang: options.Lang = None,
    labelled: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Labelled examples. May be repeated.")
    ] = None,
    dev: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Labelled texts that choose the epochs.")
    ] = None,
    minutes: Annotated[float, Option(help="About the most time that it may take.")] = 10,
    settings: options.Settings = None,
    device: options.TrainingDevice = "auto",
    threads: options.Threads = None,
    input_format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    column: options.Column = None,
    sheet: options.Sheet = None,
) -> None:
    """Train a model for your own types from unlabelled texts, rules and a catalogue."""
    from spanlore.training.recipe_files import parse_settings
    from spanlore.training.teaching import api, report

    reading = ReadOptions(input_format, column, sheet=sheet)
    parts = [part for path in texts for part in parts_of(Source(path, encoding), reading)]
    with training_on(None, device, threads):
        api.teach(
            (document for part in parts for document in part.documents()),
            types=types,
            output=output,
            kb=kb or True,
            model=model,
            lang=lang,
            labelled=read_labelled(labelled or [], None, encoding, None),
            dev=read_labelled(dev, None, encoding, None) if dev else None,
            minutes=minutes,
            settings=parse_settings(settings or []),
            device=device,
            threads=threads,
        )
    print((output / report.REPORT).read_text(encoding="utf-8"))
    print(f"The model is in {output}. {output / report.TO_LABEL} has the texts most worth")
    print("labelling: import it into Label Studio, and give the export to --labelled.")
