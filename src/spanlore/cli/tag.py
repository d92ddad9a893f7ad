"""`spanlore tag`."""

import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TextIO, get_args

from typer import Argument, Option

from spanlore.cli import options
from spanlore.corpus.reading import Part, ReadOptions, parts_of
from spanlore.corpus.writing import WRITERS, format_of, unwritable, write, write_chunks
from spanlore.errors import SpanloreError
from spanlore.storage.files import protect_folders, protect_from_redirection, protect_input
from spanlore.storage.source import STDIN, Source
from spanlore.text.document import Document

if TYPE_CHECKING:
    from spanlore.runtime.recognizer import Recognizer

OutputFormat = Literal["table", "jsonl", "csv", "conll", "tags", "html", "label-studio", "parquet"]


def tag(
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...", show_default=False)] = None,
    input: Annotated[
        Path | None, Option(metavar="FILE|-", help="A file of texts, or a folder.")
    ] = None,
    model: options.Model = None,
    lang: options.Lang = None,
    kb: options.Knowledge = None,
    no_kb: options.NoKnowledge = False,
    types: options.Types = None,
    today: options.Today = None,
    region: options.Region = None,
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
    other_entries: Annotated[
        int, Option(min=0, metavar="N", help="Give each entry's runners-up, at most so many.")
    ] = 0,
    fast: options.Fast = False,
    device: options.Device = "cpu",
    threads: options.Threads = None,
    memory: options.Memory = None,
    cluster: options.Cluster = None,
    batch_size: Annotated[
        int | None, Option(min=1, help="Texts to read before answering.  [default: 256]")
    ] = None,
    input_format: options.Format = None,
    encoding: options.Encoding = "utf-8",
    column: options.Column = None,
    columns: options.Columns = None,
    sheet: options.Sheet = None,
    quoting: options.Quoting = "auto",
    on_error: options.Errors = "stop",
) -> None:
    """Find the entities in texts, a file or standard input."""
    from spanlore.runtime.loading import load
    from spanlore.typeset.reading import path_of, read_types

    if texts and input:
        raise SpanloreError("There are both texts and --input. Give one or the other.")
    if not texts and not input and sys.stdin.isatty():
        raise SpanloreError('There is nothing to tag. Try: spanlore tag "eli lilly sued"')
    protect_input(input, output)
    protect_input(path_of(types) if types else None, output)
    protect_folders(output)
    kind = _output_format(format, output)
    source = Source(input or Path(STDIN), encoding, on_error, quoting)
    is_piped = not texts and str(source.path) == STDIN
    if cluster and (texts or is_piped):
        raise SpanloreError("A cluster reads files. Give it --input FILE or a folder.")
    parts = [] if texts else parts_of(source, ReadOptions(input_format, column, columns, sheet))
    protect_from_redirection(part.source.path for part in parts)
    wanted = [name.strip() for names in only for name in names.split(",")] if only else None
    size = 1 if is_piped and sys.stdin.isatty() else batch_size
    choices: dict[str, Any] = {"coarse": coarse, "threshold": threshold, "only": wanted}
    choices["other_entries"] = other_entries
    knowledge = knowledge_choice(kb, no_kb)
    loading = partial(load, model, kb=knowledge, device=device, threads=threads, memory=memory)
    # The types are read here, so that all workers of a cluster get the same ones.
    asked = None if types is None else read_types(types)
    loading = partial(loading, lang=lang, types=asked, today=today, region=region, fast=fast)
    send = partial(_write, kind=kind, output=output, stdout=sys.stdout)
    if cluster:
        with tagging_on(cluster, parts, loading, choices) as tagged:
            send(tagged)
    elif texts:
        numbered = [Document(text, id=str(number)) for number, text in enumerate(texts, 1)]
        send(loading().tag_many(numbered, **choices), is_counted=False)
    else:
        read = (document for part in parts for document in part.documents())
        send(loading().tag_many(read, batch_size=size, **choices))


def _write(
    tagged: Iterable[Document],
    kind: str,
    output: Path | None,
    stdout: TextIO,
    is_counted: bool = True,
) -> None:
    """Write to the file or else to `stdout`, with a counter if nothing else shows progress."""
    is_shown = output is None and stdout.isatty()
    if is_counted and sys.stderr.isatty() and not is_shown:
        from spanlore.render.terminal import counted

        tagged = counted("Tagging", tagged)
    if output is None:
        for chunk in _chunks(tagged, kind, to_stdout=is_shown):
            print(chunk, end="", file=stdout, flush=True)
        return
    with _tidy_termination():
        if kind == "parquet":
            write(tagged, output, format="parquet")
        else:
            write_chunks(_chunks(tagged, kind, to_stdout=False), output)


@contextmanager
def _tidy_termination() -> Iterator[None]:
    """Let `kill` raise an exception as Ctrl-C does, so that the unfinished output is removed."""
    if threading.current_thread() is not threading.main_thread():  # Only that may set a handler.
        yield
        return
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous or signal.SIG_DFL)


def _output_format(chosen: OutputFormat | None, output: Path | None) -> str:
    """The format that was chosen, or else the one that suits where the output goes."""
    if output is None:
        if chosen == "parquet":
            raise SpanloreError("Parquet needs a file. Add --output FILE.parquet.")
        return chosen or ("table" if sys.stdout.isatty() else "jsonl")
    kind = chosen or format_of(output) or "jsonl"
    if kind not in get_args(OutputFormat):
        raise unwritable(output, kind)
    return kind


def _chunks(documents: Iterable[Document], kind: str, *, to_stdout: bool) -> Iterator[str]:
    if kind in WRITERS:
        return WRITERS[kind](documents)
    from spanlore.render.entities import page_lines, table_lines

    return page_lines(documents) if kind == "html" else table_lines(documents, to_stdout=to_stdout)


@contextmanager
def tagging_on(
    cluster: str, parts: Sequence[Part], load: "partial[Recognizer]", choices: Mapping[str, Any]
) -> Iterator[Iterator[Document]]:
    """The tagged documents of `parts`, from a Ray cluster that stays connected in the block."""
    from spanlore.cluster.connection import connected

    load(device="cpu").tag_many([], **choices)  # A mistake shows before the cluster starts.
    cores, device = load.keywords["threads"] or 1, load.keywords["device"]
    with connected(cluster):
        from spanlore.cluster.tagging import tag_parts

        own = partial(load, threads=cores)
        yield tag_parts(parts, own, choices, cores=cores, device=device)


def knowledge_choice(kb: list[Path] | None, no_kb: bool) -> list[Path] | bool:
    """`--kb` and `--no-kb` as the argument `kb` of `load`."""
    if kb and no_kb:
        raise SpanloreError("There are both --kb and --no-kb. Give one of them.")
    return kb or not no_kb
