"""`spanlore tag`."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from spanlore.cli import options
from spanlore.cli.files import protect_input
from spanlore.corpus.reading import ReadOptions, stream
from spanlore.corpus.writing import WRITERS, write_chunks
from spanlore.errors import SpanloreError
from spanlore.storage.source import STDIN, Source
from spanlore.text.document import Document

OutputFormat = Literal["table", "jsonl", "csv", "conll", "tags", "html"]


def tag(
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...", show_default=False)] = None,
    input: Annotated[Path | None, Option(metavar="FILE|-", help="A file of texts.")] = None,
    model: options.Model = None,
    kb: options.Knowledge = None,
    format: Annotated[
        OutputFormat | None,
        Option(help="[default: by --output's extension; table on a terminal; else jsonl]"),
    ] = None,
    output: options.Output = None,
    coarse: Annotated[bool, Option("--coarse", help="Give the six groups, not types.")] = False,
    threshold: Annotated[float, Option(help="Leave out entities that score less.")] = 0,
    only: Annotated[
        list[str] | None, Option(metavar="TYPE,...", help="Give these types or groups alone.")
    ] = None,
    device: options.Device = "cpu",
    threads: options.Threads = None,
    memory: options.Memory = None,
    batch_size: Annotated[
        int | None, Option(min=1, help="Texts to read before answering.  [default: 256]")
    ] = None,
    input_format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    column: options.Column = None,
    columns: options.Columns = None,
    sheet: options.Sheet = None,
    on_error: options.Errors = "stop",
) -> None:
    """Find the entities in texts, a file or standard input."""
    from spanlore.runtime.loading import load

    if texts and input:
        raise SpanloreError("There are both texts and --input. Give one or the other.")
    if not texts and not input and sys.stdin.isatty():
        raise SpanloreError('There is nothing to tag. Try: spanlore tag "eli lilly sued"')
    protect_input(input, output)
    kind = format or _default_format(output)
    documents: Iterable[Document]
    if texts:
        documents = [Document(text, id=str(number)) for number, text in enumerate(texts, 1)]
    else:
        source = Source(input or Path(STDIN), encoding, on_error)
        batch_size = 1 if str(source.path) == STDIN and sys.stdin.isatty() else batch_size
        documents = stream(
            source, ReadOptions(input_format, column, columns, sheet), labelled=False
        )
    recognizer = load(model, kb=kb, device=device, threads=threads, memory=memory)
    types = [name.strip() for names in only for name in names.split(",")] if only else None
    tagged = recognizer.tag_many(
        documents, coarse=coarse, threshold=threshold, only=types, batch_size=batch_size
    )
    if not texts and sys.stderr.isatty() and (output or not sys.stdout.isatty()):
        tagged = _counted(tagged)
    chunks = _chunks(tagged, kind, to_stdout=output is None)
    if output:
        write_chunks(chunks, output)
    else:
        for chunk in chunks:
            print(chunk, end="", flush=True)


def _default_format(output: Path | None) -> str:
    if output is None:
        return "table" if sys.stdout.isatty() else "jsonl"
    extension = output.suffix.lower().removeprefix(".")
    if extension in ("xlsx", "xls", "tsv"):
        raise SpanloreError(f"{output}: this format is not written. Excel opens --output FILE.csv.")
    return extension if extension in (*WRITERS, "html") else "jsonl"


def _chunks(documents: Iterable[Document], kind: str, *, to_stdout: bool) -> Iterator[str]:
    if kind in WRITERS:
        return WRITERS[kind](documents)
    from spanlore.render.entities import page_lines, table_lines

    return page_lines(documents) if kind == "html" else table_lines(documents, to_stdout=to_stdout)


def _counted(documents: Iterable[Document]) -> Iterator[Document]:
    from spanlore.render.progress import progress_bar

    with progress_bar("Tagging") as advance:
        for document in documents:
            yield document
            advance()
