"""The `spanlore data` commands, and how all commands read and write labelled files."""

import json
import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spanlore.cli import options
from spanlore.corpus import datasets, multiconer
from spanlore.corpus.bundles import annotations_beside
from spanlore.corpus.label_studio import labelling_config
from spanlore.corpus.noise import Typo, with_typos
from spanlore.corpus.reading import InputFormat, ReadOptions, stream
from spanlore.corpus.writing import WRITERS, FileFormat, write
from spanlore.errors import SpanloreError, printable
from spanlore.storage.files import protect_input
from spanlore.storage.source import Source
from spanlore.text.document import Document

logger = logging.getLogger(__name__)


def check(
    files: options.Train,
    dev: Annotated[list[Path] | None, Option(metavar="FILE", help="Compared with TRAIN.")] = None,
    recipe: options.Recipe = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
    input_format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    columns: options.Columns = None,
) -> None:
    """Report what labelled files hold, and what would go wrong in training on them."""
    from spanlore.corpus.statistics import overlap, summarize
    from spanlore.render.summaries import summaries_text
    from spanlore.training.data import out_of_reach, unseen_types
    from spanlore.training.recipe_files import load_system, parse_settings

    recipe = recipe or "fast"
    resolved = load_system(recipe, parse_settings(settings or [])).first
    faults: list[str] = []

    def note(fault: SpanloreError) -> None:
        logger.warning("%s", fault)
        faults.append(str(fault))

    read = partial(read_labelled, kind=input_format, encoding=encoding, columns=columns)
    train, held = read(files, on_skip=note), read(dev or [], on_skip=note)
    summaries = {name: summarize(part) for name, part in (("train", train), ("dev", held)) if part}
    limits = out_of_reach([*train, *held], resolved)
    shared = overlap(train, held)
    unseen = unseen_types(summaries["train"].types, held) if train else []
    if as_json:
        report = {name: asdict(summary) for name, summary in summaries.items()}
        findings = {"out_of_reach": list(map(asdict, limits)), "unseen_types": unseen}
        findings |= {"unreadable": faults}
        print(json.dumps(report | {"overlap": shared} | findings, indent=1, ensure_ascii=False))
    elif summaries:
        print(summaries_text(summaries))
        if held:
            print(f"Overlap: {shared} of the {len(held)} dev sentences are also in train.")
        print(
            f"Out of reach for the recipe {recipe}: {sum(each.count for each in limits)} entities."
        )
        for finding in (*limits, *unseen):
            print(printable(str(finding)))
    if faults:
        raise SpanloreError(f"Records that cannot be read: {len(faults)}. The first is {faults[0]}")
    if unseen and not resolved.allow_unseen_types:
        raise SpanloreError(f"{unseen[0]} Correct it, or add examples.")


def convert(
    files: Annotated[list[Path], Argument(metavar="IN...", help="Labelled files.")],
    output: options.Output = None,
    format: options.Written = None,
    sample: Annotated[int | None, Option(min=1, help="Keep this many random sentences.")] = None,
    seed: Annotated[int, Option(help="Of the sample.")] = 1,
    input_format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    column: options.Column = None,
    columns: options.Columns = None,
    sheet: options.Sheet = None,
    quoting: options.Quoting = "auto",
    keep_empty: Annotated[
        bool, Option("--keep-empty", help="Keep texts of doccano or brat that have no entity.")
    ] = False,
    on_error: options.Errors = "stop",
) -> None:
    """Write labelled files as one in another format, whole or as a random sample."""
    for path in files:
        protect_input(path, output)
    how = ReadOptions(input_format, column, columns, sheet, keep_empty)
    documents: Iterable[Document] = chain.from_iterable(
        stream(Source(path, encoding, on_error, quoting), how, labelled=True)
        for path in _each_once(files)
    )
    if sample:
        documents = datasets.sample(documents, sample, seed)
    write_labelled(documents, output, format)


def noise(
    file: Annotated[Path, Argument(metavar="IN", help="A labelled file.")],
    output: options.Output = None,
    format: options.Written = None,
    share: Annotated[float, Option(min=0, max=1, help="Of the entities, to misspell.")] = 1,
    seed: Annotated[int, Option(help="Of the typos.")] = 1,
    input_format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    columns: options.Columns = None,
    typo: Annotated[Typo, Option(help="The kind of typo.")] = "keyboard",
) -> None:
    """Write a copy of a labelled file with a typo in each entity."""
    protect_input(file, output)
    documents = read_labelled([file], input_format, encoding, columns)
    write_labelled(with_typos(documents, share, seed, typo), output, format)


def download(
    languages: Annotated[list[str], Argument(metavar="LANG...", help="Such as en, multi or all.")],
    output: Annotated[Path, Option(metavar="DIR", help="The folder for the files.")] = Path("data"),
    splits: Annotated[
        list[str] | None, Option("--split", help="train, dev or test.  [default: train and dev]")
    ] = None,
    mirror: Annotated[
        str, Option(metavar="URL", envvar="HF_ENDPOINT", help="The Hugging Face Hub's address.")
    ] = multiconer.HUB,
) -> None:
    """Download MultiCoNER II, and print the path of each file."""
    from spanlore.render.terminal import download_bar
    from spanlore.storage import downloads

    for name, url in multiconer.file_addresses(
        languages, splits or ["train", "dev"], mirror
    ).items():
        if (output / name).exists():
            logger.info("%s is there already, and stays as it is.", output / name)
        else:
            with download_bar(name) as report:
                downloads.download(url, output / name, report)
        print(output / name)
    logger.info(multiconer.CREDIT)


def label_config(model: options.Model = None) -> None:
    """Print a Label Studio labelling interface with a model's types."""
    from spanlore.runtime.loading import find_model

    print(labelling_config(find_model(model).manifest.labels))


def read_labelled(
    paths: Sequence[Path],
    kind: InputFormat | None,
    encoding: str,
    columns: str | None,
    on_skip: Callable[[SpanloreError], None] | None = None,
) -> list[Document]:
    """The documents of all files. With `on_skip`, a bad record goes there and reading goes on."""
    documents: list[Document] = []
    for path in (files := _each_once(paths)):
        source = Source(path, encoding, "skip" if on_skip else "stop", on_skip=on_skip)
        documents += (
            found := list(stream(source, ReadOptions(kind, None, columns), labelled=True))
        )
        # brat makes an empty .ann file for each text that is yet to be annotated.
        may_be_empty = path.suffix == ".ann" and (documents or path != files[-1])
        if not found and not may_be_empty and not source.skipped:
            raise SpanloreError(f"{path} holds no sentences. Check that it is the right file.")
    return documents


def _each_once(paths: Sequence[Path]) -> list[Path]:
    """A shell's `brat/*` names both files of each pair, which are one document."""
    named = set(paths)
    return [path for path in paths if annotations_beside(path) not in named]


def write_labelled(
    documents: Iterable[Document], output: Path | None, kind: FileFormat | None
) -> None:
    """Write to the file, or else to standard output."""
    if output:
        write(documents, output, format=kind)
    elif kind == "parquet":
        raise SpanloreError("Parquet needs a file. Add --output FILE.parquet.")
    else:
        for chunk in WRITERS[kind or "jsonl"](documents):
            print(chunk, end="")
